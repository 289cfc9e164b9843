/* Chooses the parameter of the splitting function, and the ranges that follow from it. */
#ifndef RBE_MODEL_SPLITTING_CHOICE_H
#define RBE_MODEL_SPLITTING_CHOICE_H

#include "model/accuracy.h"

/* The widest function of its kind whose residual is within its fraction of force_tolerance. The
 * prolate function also bounds the modelled pressure error of a liquid. */
rbe_splitting rbe_choose_splitting(const rbe_problem *problem, rbe_splitting_kind kind);

/* Returns problem->splitting, or a narrower function if the measured pressure of the residual
 * exceeds its tolerance. */
rbe_splitting rbe_narrow_splitting_for_pressure(const rbe_problem *problem);

/* Minimum k-space cutoff that keeps the truncation error within its fraction of force_tolerance. */
double rbe_choose_k_cutoff(const rbe_problem *problem);

/* The distance beyond which the smooth term differs from 1 / r by at most `fraction`. The prolate
 * function needs a margin for the oscillation of its residual. */
double rbe_get_smoothing_width(const rbe_problem *problem, double fraction);

#endif
