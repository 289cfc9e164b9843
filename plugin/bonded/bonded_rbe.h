// An /rbe bonded style: the base style, with its forces computed by a BondedDriver.
#pragma once

#include "bonded/bonded_driver.h"
#include "bonded/wrapped_terms.h"

namespace rbe {

template <class Style, class Driver>
class BondedRBE : public WrappedTerms<Style> {
public:
    BondedRBE(LAMMPS_NS::LAMMPS *lmp, const rbe_bonded_style &info, const std::string &base_name)
        : WrappedTerms<Style>(lmp, base_name), driver(lmp, info, *this) {}

    void coeff(int narg, char **arg) override {
        driver.invalidate_coefficients();
        WrappedTerms<Style>::coeff(narg, arg);
    }

    void init_style() override {
        driver.invalidate_coefficients();
        driver.request_summary();
        WrappedTerms<Style>::init_style();
    }

    void compute(int eflag, int vflag) override {
        if (this->has_exposed_coefficients) driver.invalidate_coefficients();
        driver.compute(eflag, vflag);
    }

    double memory_usage() override {
        return WrappedTerms<Style>::memory_usage() + static_cast<double>(driver.get_bytes());
    }

protected:
    Driver driver;
};

} // namespace rbe
