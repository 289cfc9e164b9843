#include "bonded/device_bonded_driver.h"

#include "host/shared_instance.h"
#include "host/string_stream.h"

#include "angle.h"
#include "atom.h"
#include "atom_masks.h"
#include "bond.h"
#include "dihedral.h"
#include "error.h"
#include "force.h"
#include "improper.h"
#include "kspace.h"
#include "update.h"

#include <algorithm>
#include <array>
#include <utility>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

constexpr uint64_t term_input_mask = X_MASK | Q_MASK | TYPE_MASK;

// By rbe_term_kind, which is the order of evaluation. It is null for any other style, and for a
// hybrid.
std::array<const BaseTerms *, 4> get_rbe_term_styles(Force *force) {
    return {dynamic_cast<BaseTerms *>(force->bond), dynamic_cast<BaseTerms *>(force->angle),
            dynamic_cast<BaseTerms *>(force->dihedral), dynamic_cast<BaseTerms *>(force->improper)};
}

} // namespace

DeviceBondedDriver::DeviceBondedDriver(LAMMPS *lmp, const rbe_bonded_style &info, BaseTerms &base)
    : BondedDriver(lmp, info, base), context(get_device_context(lmp)),
      queue(get_shared_instance<Queue>(lmp)),
      terms(rbe_kokkos_create_terms(context->get()), rbe_kokkos_destroy_terms), kokkos_atoms(lmp),
      kokkos_list(lmp, info.kind, base.get_list().row_size) {
    if (!terms) throw std::bad_alloc();
}

DeviceBondedDriver::~DeviceBondedDriver() { cancel_job(); }

void DeviceBondedDriver::cancel_job() {
    std::erase(queue->drivers, this);
    context->cancel_tasks(this);
    if (std::exchange(is_job_pending, false)) rbe_kokkos_finish_terms(terms.get());
}

// A hybrid style reads a sub-style's virial as soon as it returns. Monte Carlo fixes read energies.
void DeviceBondedDriver::compute(int eflag, int vflag) {
    const StepWorkload step = get_step_workload(lmp, eflag, vflag);
    // An error may have ended the last run between a launch and its completion.
    if (step.kind != RBE_DYNAMICS) cancel_job();
    if (is_job_pending)
        error->one(FLERR, "The previous step of " + std::string(base.get_category()) + " style " +
                              info.name + "/rbe was not completed: use the /kk style");
    BondedDriver::compute(eflag, vflag);

    const auto styles = get_rbe_term_styles(force);
    const bool can_wait = step.kind == RBE_DYNAMICS && !eflag &&
                          (!vflag || styles[info.kind] == &base) &&
                          !utils::strmatch(update->integrate_style, "^respa");
    if (can_wait && std::any_of(styles.begin() + info.kind + 1, styles.end(), std::identity()))
        return;

    const std::vector<DeviceBondedDriver *> drivers = std::exchange(queue->drivers, {});
    if (drivers.empty()) return;
    const ExecutionSpace space = KokkosAtoms::get_device_space();
    std::vector<rbe_kokkos_term_job> jobs;
    jobs.reserve(drivers.size());
    for (const DeviceBondedDriver *driver : drivers) jobs.push_back(driver->job);
    kokkos_atoms.sync(space, term_input_mask | F_MASK);
    rbe_kokkos_launch_terms(jobs.data(), static_cast<int>(jobs.size()));
    kokkos_atoms.mark_modified(space, F_MASK);

    const KSpace *kspace = force->kspace;
    const bool is_deferred = can_wait && kspace && kspace == context->deferring_kspace &&
                             kspace->compute_flag && kspace->execution_space == space;
    for (DeviceBondedDriver *driver : drivers)
        if (is_deferred)
            context->defer_task(driver, [driver] { driver->finish_job(); });
        else
            driver->finish_job();
}

void DeviceBondedDriver::run_kernels(int eflag, int vflag, bool needs_totals,
                                     bool uses_single_precision) {
    job = {};
    job.terms = terms.get();
    job.term_count = base.get_list().count;
    job.updated_count = atom->nlocal + (force->newton_bond ? atom->nghost : 0);
    job.needs_totals = needs_totals;
    job.uses_single_precision = uses_single_precision;
    kokkos_list.get_arrays(job);
    job_eflag = eflag;
    job_vflag = vflag;
    is_job_pending = true;
    queue->drivers.push_back(this);
}

// The base style also runs in each setup step, so that its own checks fail there and not at the
// first irregular term.
void DeviceBondedDriver::finish_job() {
    is_job_pending = false;
    const rbe_kokkos_term_result result = rbe_kokkos_finish_terms(terms.get());
    if (result.error)
        error->one(FLERR, "The device kernel of " + std::string(base.get_category()) + " style " +
                              info.name + "/rbe failed in " + result.error);
    if (job_eflag) base.get_energy() = 0;
    if (job_vflag) std::fill_n(base.get_virial(), 6, 0.0);
    if (result.irregular_count > 0 || update->setupflag) {
        const ScopedValue scoped_count(base.get_list().count, result.irregular_count);
        kokkos_list.run_with_rows(result.irregular_rows, result.irregular_count,
                                  [this] { base.compute_base(job_eflag, job_vflag); });
        kokkos_atoms.mark_modified(KokkosAtoms::get_device_space(), F_MASK);
    }
    add_totals(result.totals, job_eflag, job_vflag);
}

void DeviceBondedDriver::upload_model(bool has_changed, rbe_purpose kind) {
    const rbe_bonded_model model = evaluator.get_model();
    if (has_changed || kind != RBE_DYNAMICS) rbe_kokkos_set_term_model(terms.get(), &model);
    if (!model.has_pairs_14 || (kind == RBE_DYNAMICS && !has_changed)) return;
    const rbe_pairs_14 pairs = evaluator.get_pairs_14();
    rbe_kokkos_set_pairs_14(terms.get(), &pairs, atom->ntypes);
}

// Points LAMMPS's host list to a copy of the device's.
void DeviceBondedDriver::run_with_host_list(const std::function<void()> &task) {
    kokkos_atoms.sync(Host, term_input_mask);
    const TermList list = base.get_list();
    std::vector<int> values = kokkos_list.download_rows(list.count);
    std::vector<int *> rows(list.count);
    for (size_t i = 0; i < rows.size(); i++) rows[i] = &values[i * list.row_size];
    const ScopedValue scoped_rows(list.rows, rows.data());
    task();
}

// Both checks run the same formulas on the host, since a /kk style may have only single precision.
std::expected<bool, std::string> DeviceBondedDriver::verify_model() {
    std::string record = write_to_string([this](FILE *file) { base.write_base_record(file); });
    const std::unique_ptr<FILE, int (*)(FILE *)> file(fmemopen(record.data(), record.size(), "r"),
                                                      std::fclose);
    if (!file) throw std::bad_alloc();
    const std::unique_ptr<BaseTerms> host_style =
        base.make_host_copy(info.name, file.get(), evaluator.has_pairs_14());
    std::expected<bool, std::string> result;
    run_with_host_list([&] { result = compare_with_base(lmp, evaluator, *host_style); });
    return result;
}

RoundingError DeviceBondedDriver::measure_precision() {
    RoundingError result{};
    run_with_host_list([&] { result = measure_rounding_error(lmp, evaluator, base.get_list()); });
    return result;
}

} // namespace rbe
