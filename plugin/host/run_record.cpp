#include "host/run_record.h"

#include "host/internal_fix.h"
#include "host/shared_instance.h"

#include "update.h"

#include <utility>

namespace rbe {

StyleStatus::Timer::Timer(StyleStatus &status) : status(status), start_time(MPI_Wtime()) {}

StyleStatus::Timer::~Timer() {
    if (!status.lmp->update->setupflag) status.seconds += MPI_Wtime() - start_time;
}

StyleStatus::StyleStatus(LAMMPS_NS::LAMMPS *lmp, Section section, std::string category,
                         std::string name)
    : record(get_shared_instance<RunRecord>(lmp)), section(section), category(std::move(category)),
      name(std::move(name)), lmp(lmp) {
    record->styles.push_back(this);
}

StyleStatus::~StyleStatus() { std::erase(record->styles, this); }

void StyleStatus::report(std::string_view reason) {
    is_reported = true;
    fallback_reason = reason;
}

void StyleStatus::request_summary() const { set_internal_fix(lmp, summary_fix_style, true); }

} // namespace rbe
