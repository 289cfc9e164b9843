/* The Metropolis-Hastings chain of Jin, Li, Xu and Zhao, over the nonzero k-vectors. Its target
 * distribution is the product over axes of exp(-m^2 / s^2), with s = g L / pi. */
#ifndef RBE_SAMPLING_METROPOLIS_H
#define RBE_SAMPLING_METROPOLIS_H

#include "sampling/sampler.h"

typedef struct rbe_chain {
    int m[3];
    int64_t step;
    uint32_t draw_count;
} rbe_chain;

/* The initial state is an exact sample of the target distribution, so every later state is too. */
rbe_chain rbe_start_chain(const rbe_sampler *sampler, int64_t step);

/* Returns whether the proposal was accepted. */
bool rbe_advance_chain(const rbe_sampler *sampler, rbe_chain *chain);

#endif
