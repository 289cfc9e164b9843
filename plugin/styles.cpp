// The entry point of rbestyles.so. The loader calls it after its compatibility checks.
#include "kspace/styles.h"
#include "bonded/bonded_styles.h"
#include "check/check_command.h"
#include "constraints/fix_shake_rbe.h"
#include "electrode/kspace_styles.h"
#include "host/device_styles.h"
#include "host/entry_points.h"
#include "host/registry.h"
#include "host/respa_levels.h"
#include "host/style_names.h"
#include "pair/compute_rdf.h"
#include "pair/pair_styles.h"
#include "summary/run_summary.h"
#include "tune/tune.h"

void rbe_register_styles(void *lmp, void *handle, void *registrar) {
    const rbe::Registry registry(lmp, handle, registrar);
    rbe::add_kspace_styles(registry);
    rbe::add_electrode_kspace_styles(registry);
    rbe::add_respa_level_fix(registry);
    rbe::add_suffix_order_fix(registry);
    rbe::add_pair_styles(registry);
    rbe::add_rdf_compute(registry);
    rbe::add_bonded_styles(registry);
    rbe::add_shake_fix(registry);
    rbe::add_run_summary(registry);
    rbe::add_check_command(registry);
    rbe::add_tune_command(registry);
    if (lmp) rbe::log_device_command(registry.get_instance());
}
