#include "pppm_script.h"

namespace {

// LAMMPS's Coulomb constant and its conversion to atm, in real units.
constexpr double pressure_to_atm = 332.06371 * 68568.415;

void write_data_file(const std::string &path, const System &system) {
    std::ofstream data(path);
    data.precision(17);
    const rbe_cell &cell = system.cell;
    data << "A system of the accuracy sweep\n\n"
         << system.get_atom_count() << " atoms\n1 atom types\n";
    for (int axis = 0; axis < 3; axis++)
        data << cell.origin[axis] << " " << cell.origin[axis] + cell.edge[axis][axis] << " "
             << "xyz"[axis] << "lo "
             << "xyz"[axis] << "hi\n";
    if (cell.edge[1][0] != 0 || cell.edge[2][0] != 0 || cell.edge[2][1] != 0)
        data << cell.edge[1][0] << " " << cell.edge[2][0] << " " << cell.edge[2][1]
             << " xy xz yz\n";
    data << "\nMasses\n\n1 30\n\nAtoms # charge\n\n";
    for (size_t i = 0; i < system.charges.size(); i++)
        data << i + 1 << " 1 " << system.charges[i] << " " << system.positions[3 * i] << " "
             << system.positions[3 * i + 1] << " " << system.positions[3 * i + 2] << "\n";
}

} // namespace

PppmScript::PppmScript(const std::string &output_directory)
    : output_directory(output_directory), script(output_directory + "/in.pressure") {
    if (!script) throw std::runtime_error("cannot write in.pressure to " + output_directory);
    script.precision(17);
    script << "variable squares equal 0\n";
}

PppmScript::~PppmScript() {
    script << "print \"RESULT " << case_count << " systems, rms pressure error: rbe $(sqrt("
           << rbe_squared_error_sum << "/" << case_count << "):%.1f) atm, pppm $(sqrt(v_squares/"
           << case_count << "):%.1f) atm\"\n";
}

void PppmScript::add_case(const Case &bulk, const System &system, double exact_pressure,
                          double rbe_pressure) {
    const std::string data = "data." + std::to_string(++case_count);
    write_data_file(output_directory + "/" + data, system);
    const double scale = 1e-4 / bulk.options.accuracy,
                 rbe_error = scale * pressure_to_atm * (rbe_pressure - exact_pressure);
    rbe_squared_error_sum += rbe_error * rbe_error;
    script << "clear\nunits real\natom_style charge\nread_data " << data
           << "\nneighbor 0 bin\nneigh_modify one 10000\npair_style coul/long "
           << bulk.options.cutoff << "\npair_coeff * *\npair_modify table 0\nkspace_style pppm "
           << bulk.options.accuracy << "\nrun 0 post no\nvariable error equal $(" << scale
           << "*(press-(" << pressure_to_atm * exact_pressure
           << ")))\nvariable squares equal $(v_squares+v_error^2)\nprint \"ERRORS rbe $("
           << rbe_error << ":%.1f) pppm $(v_error:%.1f) " << bulk.description << "\"\n";
}
