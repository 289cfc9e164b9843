#include "summary/step_parts.h"

#include "host/internal_fix.h"
#include "host/known_styles.h"
#include "host/sub_styles.h"

#include "atom.h"
#include "comm.h"
#include "fix.h"
#include "force.h"
#include "lammps.h"
#include "modify.h"
#include "timer.h"

#include <algorithm>
#include <ranges>

using namespace LAMMPS_NS;

namespace rbe {
namespace {

void append_unique(std::vector<std::string> &texts, const std::string &text) {
    if (!std::ranges::contains(texts, text)) texts.push_back(text);
}

std::string join_texts(const std::vector<std::string> &texts, std::string_view separator) {
    return texts | std::views::join_with(separator) | std::ranges::to<std::string>();
}

// The styles of one section that run LAMMPS's code.
class UnreplacedStyles {
public:
    UnreplacedStyles(LAMMPS *lmp, const RunRecord &record, Section section) : lmp(lmp) {
        for (const StyleStatus *status : record.styles) {
            if (status->section != section) continue;
            kernel_seconds += status->seconds;
            known_descriptions.push_back(status->category + " " + status->name);
            if (!status->is_reported || status->fallback_reason.empty()) continue;
            append_unique(descriptions, known_descriptions.back());
            append_unique(reasons, status->fallback_reason);
        }
    }

    // Skips a style whose /rbe variant is in use. `category` is LAMMPS's, such as "pair".
    void add_style(const std::string &category, const std::string &style) {
        const std::string name = strip_suffixes(style);
        const std::string description = category + (category == "fix" ? " " : " style ") + name;
        if (name == "none" || name == "zero" || style.ends_with("/rbe") ||
            std::ranges::contains(known_descriptions, description))
            return;
        append_unique(descriptions, description);
        append_unique(reasons, has_style(lmp, category.c_str(), name + "/rbe")
                                   ? "the rbe suffix did not select " + name + "/rbe"
                               : name.starts_with("hybrid")
                                   ? "not every sub-style may have an /rbe variant"
                                   : "there is no /rbe variant");
    }

    void append_part(double section_seconds, std::vector<StepPart> &parts) const {
        double seconds = section_seconds - kernel_seconds;
        MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_SUM, lmp->world);
        if (descriptions.empty()) return;
        parts.push_back({join_texts(descriptions, ", "), join_texts(reasons, "; "),
                         seconds / lmp->comm->nprocs});
    }

    void add_description(const std::string &description, const std::string &reason) {
        append_unique(descriptions, description);
        append_unique(reasons, reason);
    }

    bool is_empty() const { return descriptions.empty(); }

private:
    LAMMPS *lmp;
    std::vector<std::string> known_descriptions, descriptions, reasons;
    double kernel_seconds = 0;
};

} // namespace

std::string describe_replaced_styles(LAMMPS *lmp, const RunRecord &record) {
    std::vector<std::string> descriptions;
    for (const Section section :
         {Section::pair, Section::bonded, Section::kspace, Section::fixes, Section::output})
        for (const StyleStatus *status : record.styles)
            if (status->section == section && status->is_reported &&
                status->fallback_reason.empty())
                append_unique(descriptions, status->category + " " + status->name);
    for (const Fix *fix : lmp->modify->get_fix_list())
        if (std::string_view(fix->style).ends_with("/rbe"))
            append_unique(descriptions, "fix " + strip_suffixes(fix->style));
    return descriptions.empty() ? "nothing" : join_texts(descriptions, ", ");
}

std::vector<StepPart> find_unreplaced_parts(LAMMPS *lmp, const RunRecord &record) {
    Force *force = lmp->force;
    const Atom *atom = lmp->atom;
    const auto get_seconds = [lmp](Timer::ttype section) { return lmp->timer->get_wall(section); };
    std::vector<StepPart> parts;

    // A base pair style also causes most of the time of the neighbor lists.
    UnreplacedStyles pair(lmp, record, Section::pair);
    for (const SubStyle &style : find_unreplaced_styles(force)) pair.add_style("pair", style.name);
    pair.append_part(get_seconds(Timer::PAIR) + get_seconds(Timer::NEIGH), parts);

    UnreplacedStyles bonded(lmp, record, Section::bonded);
    if (atom->nbonds > 0) bonded.add_style("bond", force->bond_style);
    if (atom->nangles > 0) bonded.add_style("angle", force->angle_style);
    if (atom->ndihedrals > 0) bonded.add_style("dihedral", force->dihedral_style);
    if (atom->nimpropers > 0) bonded.add_style("improper", force->improper_style);
    bonded.append_part(get_seconds(Timer::BOND), parts);

    UnreplacedStyles kspace(lmp, record, Section::kspace);
    kspace.add_style("kspace", force->kspace_style);
    kspace.append_part(get_seconds(Timer::KSPACE), parts);

    UnreplacedStyles fixes(lmp, record, Section::fixes);
    for (const Fix *fix : lmp->modify->get_fix_list())
        if (has_trait(StyleKind::fix, fix->style, Trait::is_electrode))
            fixes.add_description("fix " + strip_suffixes(fix->style),
                                  "LAMMPS solves for the electrode charges");
        else if (is_script_fix(fix))
            fixes.add_style("fix", fix->style);
    fixes.append_part(get_seconds(Timer::MODIFY), parts);

    const auto append_section = [&](double seconds, const char *description, const char *reason) {
        UnreplacedStyles section(lmp, RunRecord{}, Section::output);
        section.add_description(description, reason);
        section.append_part(seconds, parts);
    };
    append_section(
        pair.is_empty() ? get_seconds(Timer::NEIGH) : 0, "neighbor and bond lists",
        "LAMMPS builds them for the bonded terms, and for the fixes and computes that request one");
    append_section(get_seconds(Timer::COMM), "communication",
                   "LAMMPS exchanges the ghost atoms, and ranks with less work wait here");
    append_section(
        get_seconds(Timer::OUTPUT), "output",
        "LAMMPS evaluates the computes and writes the thermo output, dumps and restart files");
    return parts;
}

} // namespace rbe
