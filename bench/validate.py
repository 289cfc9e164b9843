#!/usr/bin/env python3
"""Compares the examples with and without -sf rbe. scripts/validate calls it."""

import argparse
import contextlib
import io
import sys

from common.lammps_run import BUILD, REPO
from validation import equivalence, heating, noise, samplers, thermostats
from validation.jobs import Job, run_jobs
from validation.page import Page

STUDIES = (equivalence, heating, noise, thermostats, samplers)
COMPARISONS = (equivalence, heating, thermostats)  # the studies that also run unmodified LAMMPS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="run each case for a few steps only")
    parser.add_argument(
        "--plain", action="store_true", help="only run and cache the jobs that need no plugin"
    )
    parser.add_argument(
        "--finished", action="store_true", help="run nothing, and check the cached runs"
    )
    arguments = parser.parse_args()
    quick = arguments.quick
    if arguments.plain:
        compared = [job for study in COMPARISONS for job in study.create_jobs(quick)]
        run_jobs(job for job in compared if not job.uses_plugin)
        return
    Job.is_run_enabled = not arguments.finished
    source = "`scripts/validate --finished` wrote this page, from a subset of the runs."
    if Job.is_run_enabled:
        print("==> Timing the samplers; keep the machine idle for a minute", flush=True)
        jobs = [job for study in STUDIES for job in study.create_jobs(quick)]
        print("==> Running", flush=True)
        run_jobs(jobs)
        hours = sum(job.get_cpu_seconds() for job in set(jobs)) / 3600
        source = f"`scripts/validate` wrote this page, in {hours:.2f} core-hours."

    directory = BUILD / "quick-validation" if quick else REPO / "docs"
    page = Page(directory, quick)
    with contextlib.redirect_stdout(io.StringIO()) as text:
        print(f"# Validation results\n\n{source}")
        print("[Validation](validation.md) says what the runs are, and how to read them.")
        for study in STUDIES:
            with page.skip_if_missing(study.__name__.removeprefix("validation.")):
                study.write_report(page)
        if page.skipped:
            print("\n## Not run\n")
            print("\n".join(f"- {name}" for name in dict.fromkeys(page.skipped)))
    path = directory / "validation_results.md"
    path.write_text(text.getvalue())
    print(f"{text.getvalue()}\n==> Wrote {path}")
    if page.failures:
        sys.exit("These checks failed:\n" + "\n".join(page.failures))
    print(f"==> All {page.checked_count} checked rows passed")


if __name__ == "__main__":
    main()
