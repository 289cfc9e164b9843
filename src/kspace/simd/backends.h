/* The k-space SIMD kernels of each instruction set. */
#ifndef RBE_KSPACE_SIMD_BACKENDS_H
#define RBE_KSPACE_SIMD_BACKENDS_H

#include "kspace/evaluator.h"

rbe_backend rbe_get_simd_backend(rbe_isa isa);

#endif
