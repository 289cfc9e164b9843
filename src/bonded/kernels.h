/* The interface of the SIMD kernels, which are compiled for each instruction set and precision. */
#ifndef RBE_BONDED_KERNELS_H
#define RBE_BONDED_KERNELS_H

#include "bonded/bonded.h"

typedef struct rbe_bonded_kernels {
    /* Evaluates the terms from `begin` up to `end` on one thread, and adds to `totals`. The rows
     * are in the kernel's precision, and positions must be padded. Writes the indices of the
     * irregular terms, and returns their number. */
    int (*evaluate)(const rbe_bonded_model *model, const rbe_bonded_job *job, int begin, int end,
                    rbe_bonded_totals *totals, int *irregular_terms);
} rbe_bonded_kernels;

#endif
