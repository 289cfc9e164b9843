#include "lammps_instance.h"

#define LAMMPS_LIB_MPI
#include "library.h"

#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <utility>

namespace {

constexpr int type_double = 1; // data type code of lammps_gather_atoms and lammps_scatter_atoms

std::string scratch_directory;

void broadcast_string(std::string &text, MPI_Comm communicator) {
    int size = static_cast<int>(text.size());
    MPI_Bcast(&size, 1, MPI_INT, 0, communicator);
    text.resize(size);
    MPI_Bcast(text.data(), size, MPI_CHAR, 0, communicator);
}

} // namespace

std::string get_environment_variable(const char *name) {
    const char *value = std::getenv(name);
    return value ? value : "";
}

std::string make_rbe_command(const std::string &arguments, const std::string &style) {
    return "kspace_style " + style + " " + arguments + " " +
           (style == "rbe" ? get_environment_variable("RBE_TEST_KEYWORDS") : "") + "\n";
}

double compute_rms_difference(const Values &a, const Values &b, int values_per_atom) {
    double sum = 0;
    for (size_t i = 0; i < a.size(); i++) sum += std::pow(a[i] - b.at(i), 2);
    return std::sqrt(values_per_atom * sum / static_cast<double>(a.size()));
}

std::string make_plugin_load_command() {
    return "plugin load \"" + get_environment_variable("LAMMPS_PLUGIN_PATH") + "/rbeplugin.so\"\n";
}

std::string get_scratch_path(const std::string &name) { return scratch_directory + "/" + name; }

Lammps::Lammps(const std::string &script, MPI_Comm communicator, const std::string &arguments)
    : communicator(communicator) {
    static int instance_count = 0;
    log_file = get_scratch_path("log." + std::to_string(getpid()) + "." +
                                std::to_string(instance_count++));
    std::istringstream text("lmp -screen none -nocite -echo none " + arguments);
    std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
    words.insert(words.end(), {"-log", log_file});
    std::vector<char *> argv(words.size() + 1);
    for (size_t i = 0; i < words.size(); i++) argv[i] = words[i].data();
    handle = lammps_open(static_cast<int>(words.size()), argv.data(), communicator, nullptr);
    run(script);
}

Lammps::~Lammps() { lammps_close(handle); }

std::string Lammps::run_and_get_error(const std::string &script) const {
    lammps_commands_string(handle, script.c_str());
    char message[1024] = "";
    if (lammps_has_error(handle)) lammps_get_last_error_message(handle, message, sizeof message);
    return message;
}

void Lammps::run(const std::string &script) const {
    const std::string message = run_and_get_error(script);
    if (!message.empty()) throw std::runtime_error(message);
}

double Lammps::evaluate_formula(const std::string &formula) const {
    run("variable test_value equal " + formula);
    auto *variable_value =
        static_cast<double *>(lammps_extract_variable(handle, "test_value", nullptr));
    if (!variable_value)
        throw std::runtime_error("cannot evaluate " + formula + ": " + run_and_get_error(""));
    const double result = *variable_value;
    lammps_free(variable_value);
    return result;
}

// Uses a dump file, the only method that supports gaps in the atom IDs and atoms on a device.
Values Lammps::get_per_atom(const std::string &name, int column_count) const {
    std::string columns = name == "f"        ? "fx fy fz"
                          : column_count > 1 ? name + "[*]"
                                             : name,
                path = log_file + ".dump";
    broadcast_string(path, communicator);
    run("write_dump all custom \"" + path + "\" " + columns +
        " modify sort id header no format float %.17g");
    MPI_Barrier(communicator);
    std::ifstream file(path);
    Values values(std::istream_iterator<double>(file), {});
    MPI_Barrier(communicator);
    if (values.empty()) throw std::runtime_error("no finite values of " + name);
    return values;
}

Values Lammps::gather_atoms(const char *name, int column_count) const {
    Values values(column_count * static_cast<size_t>(lammps_get_natoms(handle)));
    lammps_gather_atoms(handle, name, type_double, column_count, values.data());
    return values;
}

void Lammps::scatter_atoms(const char *name, int column_count, Values &values) const {
    lammps_scatter_atoms(handle, name, type_double, column_count, values.data());
}

int Lammps::count_neighbors(const char *pair_style) const {
    const int list = lammps_find_pair_neighlist(handle, pair_style, 1, 0, 0);
    int total = 0;
    for (int row = 0; row < lammps_neighlist_num_elements(handle, list); row++) {
        int atom = 0, count = 0, *neighbors = nullptr;
        lammps_neighlist_element_neighbors(handle, list, row, &atom, &count, &neighbors);
        total += count;
    }
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, communicator);
    return total;
}

std::string Lammps::get_kspace_style() const {
    return static_cast<char *>(lammps_extract_global(handle, "kspace_style"));
}

std::string Lammps::read_log() {
    lammps_flush_buffers(handle);
    std::ifstream file(log_file);
    std::string text(std::istreambuf_iterator<char>(file), {});
    broadcast_string(text, communicator);
    return text.substr(std::exchange(log_offset, text.size()));
}

double Lammps::parse_logged_value(const std::string &text, const std::string &name) {
    const size_t position = text.rfind(name + " = ");
    if (position == std::string::npos)
        throw std::runtime_error("no value of '" + name + "' in the log:\n" + text);
    return std::stod(text.substr(position + name.size() + 3));
}

int Lammps::get_version() const { return lammps_version(handle); }
bool Lammps::has_style(const char *category, const char *name) const {
    return lammps_has_style(handle, category, name);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    testing::InitGoogleMock(&argc, argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    scratch_directory = "scratch." + std::to_string(getpid());
    broadcast_string(scratch_directory, MPI_COMM_WORLD);
    std::filesystem::create_directories(scratch_directory);
    const int failed =
        RUN_ALL_TESTS() || testing::UnitTest::GetInstance()->test_to_run_count() == 0;
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) std::filesystem::remove_all(scratch_directory);
    lammps_kokkos_finalize();
    MPI_Finalize();
    return failed;
}
