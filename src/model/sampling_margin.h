/* Shared by the error model and by callers that interpret rbe_check_real_space. */
#ifndef RBE_MODEL_SAMPLING_MARGIN_H
#define RBE_MODEL_SAMPLING_MARGIN_H

/* Covers the statistical error of a measurement over the probe atoms, at two standard
 * deviations. */
static constexpr double RBE_SAMPLING_MARGIN = 1.15;

#endif
