// Writes a LAMMPS input script that runs pppm on systems of the sweep and prints the rms pressure
// errors of both solvers. Each error is in atm, and is scaled by 1e-4 / accuracy.
#pragma once

#include "cases.h"

#include <fstream>

class PppmScript {
public:
    explicit PppmScript(const std::string &output_directory);
    ~PppmScript();
    PppmScript(const PppmScript &) = delete;
    PppmScript &operator=(const PppmScript &) = delete;

    // The pressures are in the sweep's units.
    void add_case(const Case &bulk, const System &system, double exact_pressure,
                  double rbe_pressure);

private:
    std::string output_directory;
    std::ofstream script;
    int case_count = 0;
    double rbe_squared_error_sum = 0;
};
