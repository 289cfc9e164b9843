// What the /rbe styles of a LAMMPS instance did in a run, for its summary.
#pragma once

#include "host/registry.h"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace rbe {

// The sections of LAMMPS's timing breakdown that have replaceable styles.
enum class Section { pair, bonded, kspace, fixes, output };

class StyleStatus;

struct RunRecord {
    std::vector<StyleStatus *> styles;
    bool forces_base_styles = false; // while rbe/check measures them
    bool needs_setup = false;        // rbe/check has invalidated `run pre no`
    bool has_warned_of_pressure = false;
};

// The style of the internal fix that logs the summary.
constexpr char summary_fix_style[] = "RBE_SUMMARY";

// A member of each /rbe style.
class StyleStatus {
public:
    // Adds the time until its destruction to a status, except during a run's setup.
    class Timer {
    public:
        explicit Timer(StyleStatus &status);
        Timer(const Timer &) = delete;
        Timer &operator=(const Timer &) = delete;
        ~Timer();

    private:
        StyleStatus &status;
        double start_time;
    };

    // `category` is as in "pair style", and `name` is that of the base style.
    StyleStatus(LAMMPS_NS::LAMMPS *lmp, Section section, std::string category, std::string name);
    StyleStatus(const StyleStatus &) = delete;
    StyleStatus &operator=(const StyleStatus &) = delete;
    ~StyleStatus();

    // Lists the style in the summary of this run. An empty reason means that it is replaced.
    void report(std::string_view reason = {});

    // From the style's init().
    void request_summary() const;

    const std::shared_ptr<RunRecord> record;
    const Section section;
    const std::string category;
    std::string name, fallback_reason;
    bool is_reported = false;
    double seconds = 0; // in the plugin's kernels

private:
    LAMMPS_NS::LAMMPS *lmp;
};

// The fallback reason under RunRecord::forces_base_styles.
constexpr char base_styles_reason[] = "rbe/check is measuring it";

} // namespace rbe
