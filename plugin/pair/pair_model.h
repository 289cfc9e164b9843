// The source of the coefficients that a PairDriver passes to the kernels.
#pragma once

#include "rbe_pair.h"

namespace rbe {

class PairModel {
public:
    virtual ~PairModel() = default;

    // The model without its `types` and `pairs`.
    virtual rbe_pair_model get_settings() const = 0;
    // For 1 <= i <= j.
    virtual rbe_type_pair get_type_pair(int i, int j) const = 0;
    // After a failed evaluation, raises the error that the base style has for its cause, if any.
    virtual void raise_pending_error() const {}
};

} // namespace rbe
