/* Merges the models of several pair styles into one, so that they share one list and one pass. */
#ifndef RBE_PAIR_MERGING_H
#define RBE_PAIR_MERGING_H

#include "pair/curves.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rbe_merged_model rbe_merged_model;

/* Returns the sum of `count` valid models with the same types. Their arrays and curves must outlive
 * it. The van der Waals terms stay analytic if they have one potential, and if no two apply to the
 * same types. Otherwise their sums are fitted as curves, if `may_fit` is set.
 *
 * Returns null if no single model is both accurate and fast, or if allocation fails. */
rbe_merged_model *rbe_merge_pair_models(const rbe_pair_options *options,
                                        const rbe_pair_model *parts, int count, bool may_fit);
void rbe_destroy_merged_model(rbe_merged_model *merged);

const rbe_pair_model *rbe_get_merged_model(const rbe_merged_model *merged);

#ifdef __cplusplus
}
#endif
#endif
