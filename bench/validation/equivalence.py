"""Thermodynamics, structure and diffusion against unmodified LAMMPS. A difference passes if its
confidence interval lies inside the margin; for a curve, at every point."""

from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes

from common import plots
from validation import cases
from validation.estimate import Array, Estimate
from validation.jobs import Job
from validation.page import Page
from validation.protocol import BASELINE, STYLES, SUFFIX, Case


@dataclass(frozen=True)
class Margin:
    case: Case
    name: str
    label: str
    size: float
    percent: bool = False
    extra_cases: tuple[Case, ...] = ()  # additional cases whose blocks are pooled
    mirrored: bool = False  # averaged with its mirror image, which cancels a shift
    style: str = SUFFIX

    def list_cases(self, quick: bool) -> list[Case]:
        """Omits unavailable `extra_cases`, which only widens the confidence interval."""
        first, *extra_cases = (
            case.scale_for_mode(quick) for case in (self.case, *self.extra_cases)
        )
        styles = (BASELINE, self.style)
        return [
            first,
            *(
                case
                for case in extra_cases
                if all(case.create_job(s).is_available() for s in styles)
            ),
        ]

    def get_blocks(self, style: str, quick: bool) -> Array:
        values = np.concatenate(
            [case.get_block_values(style, self.name) for case in self.list_cases(quick)]
        )
        return (values + values[:, ::-1]) / 2 if self.mirrored else values


# Set before the first run, from the expected error bars. Do not widen them.
MARGINS = (
    Margin(
        cases.WATER_NPT,
        "density",
        "density (g/cm³)",
        0.3,
        percent=True,
        extra_cases=cases.WATER_NPT_RESEEDED,
    ),
    Margin(
        cases.WATER_NPT,
        "energy",
        "energy (kcal/mol)",
        0.2,
        percent=True,
        extra_cases=cases.WATER_NPT_RESEEDED,
    ),
    Margin(cases.WATER_NVT, "energy", "energy (kcal/mol)", 0.2, percent=True),
    Margin(
        cases.WATER_NVT,
        "pressure",
        "pressure (atm)",
        100,
        extra_cases=(cases.WATER_STIFF, cases.WATER_CSVR),
    ),
    Margin(
        cases.WATER_NVT,
        "diffusion",
        "diffusion (10⁻⁹ m²/s)",
        10,
        percent=True,
    ),
    Margin(cases.WATER_NVT, "split", "T_rot - T_trans (K)", 3),
    Margin(cases.WATER_NVT, "g_OO", "g(r), O-O", 0.03),
    Margin(cases.SALT, "energy", "energy (kcal/mol)", 0.2, percent=True),
    Margin(cases.SALT, "g_NaCl", "g(r), Na-Cl", 0.06),
    Margin(cases.SALT, "g_NaNa", "g(r), Na-Na", 0.06),
    Margin(cases.SLAB, "profile", "density profile (g/cm³)", 0.05, mirrored=True),
    Margin(cases.WALLS, "cations", "cation profile", 0.0015),
    Margin(cases.WALLS, "anions", "anion profile", 0.0015),
    Margin(cases.ELECTROLYTE, "energy", "energy (kT per ion)", 2, percent=True),
    Margin(
        cases.ELECTROLYTE,
        "charge",
        "screening curve",
        0.02,
        extra_cases=cases.ELECTROLYTE_RESEEDED,
    ),
)
# The default samples nearly all k-vectors of a dilute electrolyte, so a small batch is run too.
NOISY = tuple(
    replace(margin, style="rbe 1e-4 heating 0.001")
    for margin in MARGINS
    if margin.case is cases.ELECTROLYTE
)
ROWS = MARGINS + NOISY
# The theory itself has an error of a few hundredths at this density.
AGAINST_THEORY = Margin(
    cases.ELECTROLYTE,
    "charge",
    "minus Debye-Hückel",
    0.05,
    extra_cases=cases.ELECTROLYTE_RESEEDED,
)


def create_jobs(quick: bool) -> list[Job]:
    return [
        case.create_job(style)
        for margin in ROWS
        for case in margin.list_cases(quick)
        for style in (BASELINE, margin.style)
    ]


def compute_debye_hueckel(radius: Array) -> Array:
    """The charge within a radius of an ion of unit diameter, in the example's electrolyte."""
    kappa = (4 * np.pi * 0.01) ** 0.5
    outside = np.maximum(radius, 1)
    return np.asarray((1 + kappa * outside) * np.exp(-kappa * (outside - 1)) / (1 + kappa))


def _get_upper_bin_edges(case: Case) -> Array:
    centers = case.get_block_values(SUFFIX, "r")[0]
    return np.asarray(centers + centers[0])


def _check_margin(page: Page, margin: Margin, theory: Array | None = None) -> None:
    """Compares with `theory` if given, otherwise with unmodified LAMMPS."""
    case = margin.case.scale_for_mode(page.quick)
    baseline_blocks, rbe_blocks = (
        margin.get_blocks(style, page.quick) for style in (BASELINE, margin.style)
    )
    pppm, rbe = Estimate.from_blocks(baseline_blocks), Estimate.from_blocks(rbe_blocks)
    difference = Estimate.from_blocks(rbe_blocks - (baseline_blocks if theory is None else theory))
    if difference.mean.ndim:
        worst_index = int(np.argmax(difference.get_max_magnitude()))
        pppm, rbe, difference = pppm[worst_index], rbe[worst_index], difference[worst_index]
    unit = "%" if margin.percent else ""
    if margin.percent:
        difference *= 100 / abs(float(pppm.mean))
    # With all k-vectors, sampling would be untested. NOISY tests it in reduced units.
    fraction = case.get_sampled_fraction(margin.style)
    sampled = fraction < 1 or (case.has_reduced_units() and margin.style == SUFFIX)
    # Water must run with a private cutoff, and so with the prolate splitting.
    has_default_splitting = not case.name.startswith("water,") or case.has_private_cutoff()
    page.check_row(
        bool(difference.get_max_magnitude() <= margin.size) and sampled and has_default_splitting,
        case.name if margin.style == SUFFIX else f"{case.name}, `{margin.style}`",
        f"{fraction:.0%}",
        margin.label,
        pppm,
        rbe,
        f"{difference}{unit}",
        f"{margin.size:g}{unit}",
        # Two short runs from one initial state stay correlated, so their paired means must agree.
        check_in_quick_mode=margin.name in ("density", "energy", "pressure")
        and margin not in NOISY,
    )


def _plot_curves(
    panel: Axes, case: Case, x: Array, names: tuple[str, ...], axes: tuple[str, str]
) -> None:
    for name, color in zip(names, (plots.RBE, plots.ORANGE), strict=False):
        pppm, rbe = (case.estimate_mean(style, name) for style in STYLES)
        panel.plot(x, pppm.mean, color=plots.PPPM, label=BASELINE if name == names[0] else None)
        label = f"{SUFFIX}, {name.removeprefix('g_')}" if len(names) > 1 else SUFFIX
        panel.errorbar(x, rbe.mean, rbe.error, fmt="o", markersize=3, color=color, label=label)
    panel.set(title=case.name, xlabel=axes[0], ylabel=axes[1])


def _plot_structures(page: Page) -> None:
    water, salt, slab, walls, electrolyte = (
        case.scale_for_mode(page.quick)
        for case in (cases.WATER_NVT, cases.SALT, cases.SLAB, cases.WALLS, cases.ELECTROLYTE)
    )
    figure, panels = plots.create_panels(2, 3)
    r = water.get_block_values(SUFFIX, "r")[0]
    _plot_curves(panels[0], water, r, ("g_OO",), ("r (Å)", "g(r), O-O"))
    _plot_curves(
        panels[1],
        salt,
        salt.get_block_values(SUFFIX, "r")[0],
        ("g_NaCl", "g_NaNa"),
        ("r (Å)", "g(r)"),
    )
    radius = _get_upper_bin_edges(electrolyte)
    _plot_curves(panels[2], electrolyte, radius, ("charge",), ("r (diameters)", "charge within r"))
    panels[2].plot(
        radius, compute_debye_hueckel(radius), "--", color=plots.ORANGE, label="Debye-Hückel"
    )
    difference = water.estimate_difference("g_OO")
    panels[3].errorbar(
        r, difference.mean, difference.error, fmt="o", markersize=3, label="difference"
    )
    size = next(margin.size for margin in MARGINS if margin.name == "g_OO")
    panels[3].axhspan(-size, size, color=plots.PPPM, alpha=0.12, label="margin")
    panels[3].set(title=water.name, xlabel="r (Å)", ylabel="difference in g(r)")
    _plot_curves(
        panels[4], slab, slab.get_block_values(SUFFIX, "r")[0], ("profile",), ("z / box", "g/cm³")
    )
    _plot_curves(
        panels[5],
        walls,
        walls.get_block_values(SUFFIX, "r")[0],
        ("cations", "anions"),
        ("z / box", "density"),
    )
    for panel in panels:
        panel.legend()
    plots.save_figure(figure, page.link_plot("structure", "Structure with and without -sf rbe"))


def write_report(page: Page) -> None:
    page.print_section(
        "Equivalence",
        "System",
        "k-vectors sampled",
        "Quantity",
        "Baseline",
        "`-sf rbe`",
        "Difference",
        "Margin",
    )
    for margin in ROWS:
        with page.skip_if_missing(f"equivalence: {margin.case.name}"):
            _check_margin(page, margin)
    electrolyte = cases.ELECTROLYTE.scale_for_mode(page.quick)
    with page.skip_if_missing(f"equivalence: {electrolyte.name}"):
        _check_margin(
            page, AGAINST_THEORY, compute_debye_hueckel(_get_upper_bin_edges(electrolyte))
        )
    with page.skip_if_missing("structure plot"):
        _plot_structures(page)
