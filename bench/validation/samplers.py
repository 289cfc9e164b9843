"""Heating against the atom count, for a fixed Metropolis batch and for the default. The baseline
drift is not subtracted, which can only disfavor the default."""

import statistics

from matplotlib.ticker import NullFormatter

from common import plots, systems
from common.lammps_run import make_timed_run
from common.tables import print_header, print_row
from validation.jobs import Job
from validation.page import Page
from validation.protocol import SUFFIX, Case

FIXED = "rbe 1e-4 500 sampler metropolis"
STRATIFIED = ("rbe 1e-4 100", "rbe 1e-4 300")
TIMED_BATCHES = (1000, 2000, 4000, 8000)
TARGET_RATIO = 100


def _make_case(replication: tuple[int, int, int], steps: int) -> Case:
    water = systems.make_water(replication)
    start = f"{water.setup}kspace_style pppm 1e-4\n{water.dynamics}{systems.RESET_VELOCITIES}"
    return Case(f"water of {replication} copies", start, steps, warmup_steps=100)


def _list_case_pairs(quick: bool) -> list[tuple[Case, Case]]:
    """For each size, a run for the Metropolis batch and a longer one for the default."""
    sizes = (((1, 1, 1), 50, 300), ((1, 1, 3), 30, 150), ((2, 2, 2), 20, 100))
    return [
        (
            _make_case(replication, short).scale_for_mode(quick),
            _make_case(replication, long).scale_for_mode(quick),
        )
        for replication, short, long in sizes[: 1 if quick else None]
    ]


def _find_matching_batches(quick: bool) -> dict[str, int]:
    """Returns the Metropolis batch sizes that match the default. Needs an idle machine."""
    styles = ["rbe 1e-4", *map(_format_metropolis_style, TIMED_BATCHES)]
    script = _list_case_pairs(quick)[-1][0].start
    log = Job("timing", script + "".join(make_timed_run(style, 48) for style in styles)).get_log()
    default, *times = log.get_nanoseconds("Kspace")
    slope, intercept = statistics.linear_regression(TIMED_BATCHES, times)
    return {
        "Kspace time": max(100, round((default - intercept) / slope / 100) * 100),
        "batch size": round(log.find_all(r"batch = (\d+) of")[0]),
    }


def _format_metropolis_style(batch: int) -> str:
    return f"rbe 1e-4 {batch} sampler metropolis"


def create_jobs(quick: bool) -> list[Job]:
    sizes = _list_case_pairs(quick)
    return [
        *(
            job
            for short, long in reversed(sizes)
            for job in (long.create_job(SUFFIX), short.create_job(FIXED))
        ),
        *(
            sizes[-1][0].create_job(_format_metropolis_style(batch))
            for batch in _find_matching_batches(quick).values()
        ),
        *(sizes[0][0].create_job(style) for style in STRATIFIED),
    ]


def _plot_heating(page: Page, sizes: list[tuple[Case, Case]]) -> None:
    figure, (panel,) = plots.create_panels(1, 1, "Heating of SPC/E water at 2 fs")
    atoms = [long.get_atom_count() for _, long in sizes]
    fixed = [short.estimate_drift(FIXED) for short, _ in sizes]
    means, errors = [drift.mean for drift in fixed], [drift.error for drift in fixed]
    panel.errorbar(atoms, means, errors, fmt="o-", color=plots.ORANGE, label="Metropolis, P = 500")
    limits = [long.estimate_drift(SUFFIX).get_max_magnitude() for _, long in sizes]
    panel.plot(atoms, limits, "v-", color=plots.RBE, label="default: upper limit of the drift")
    panel.axhline(
        sizes[0][1].get_heating_budget(), color=plots.PPPM, linestyle="--", label="budget"
    )
    panel.set(xscale="log", yscale="log", xlabel="atoms", ylabel="kT per atom per ps")
    panel.set_ylim(bottom=1e-5)
    panel.set_xticks(atoms, [f"{count:,}" for count in atoms])
    panel.xaxis.set_minor_formatter(NullFormatter())
    panel.legend(loc="lower right")
    plots.save_figure(figure, page.link_plot("heating", "Heating against the number of atoms"))


def write_report(page: Page) -> None:
    sizes = _list_case_pairs(page.quick)
    short, long = sizes[-1]
    matching_batches = _find_matching_batches(page.quick)
    page.print_section(
        "Samplers",
        "Atoms",
        "Equal in",
        "Metropolis P",
        "Metropolis heating",
        "Default heating",
        "Minimum ratio",
    )
    for criterion, batch in matching_batches.items():
        metropolis, default = (
            short.estimate_drift(_format_metropolis_style(batch)),
            long.estimate_drift(SUFFIX),
        )
        min_ratio = metropolis.get_lower_bound() / float(default.get_max_magnitude())
        cells = (
            f"{long.get_atom_count():,}",
            criterion,
            f"{batch:,}",
            metropolis,
            default,
            f"{min_ratio:,.0f}",
        )
        if criterion == "Kspace time":
            page.check_row(min_ratio >= TARGET_RATIO, *cells)
        else:
            print_row(*cells, "no target")
    print_header("Atoms", "Style", "ps", "Measured", "Predicted")
    runs = [(size[1], SUFFIX) for size in sizes] + [(size[0], FIXED) for size in sizes]
    for case, style in runs + [(sizes[0][0], style) for style in STRATIFIED]:
        print_row(
            f"{case.get_atom_count(style):,}",
            f"`{style}`",
            case.get_duration(style),
            case.estimate_drift(style),
            f"{case.get_predicted_heating(style):.2g}",
        )
    _plot_heating(page, sizes)
