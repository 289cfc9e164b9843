"""The `lammps-rbe-examples` command: copies the example scripts out of the package."""

import argparse
import shutil
from pathlib import Path

DATA_DIRECTORY = Path(__file__).parent / "data"


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="lammps-rbe-examples",
        description="Copy the example input scripts and their force fields to a new directory.",
    )
    parser.add_argument(
        "output_directory",
        nargs="?",
        type=Path,
        default=Path("rbe-examples"),
        help="must not exist, or be empty (default: %(default)s)",
    )
    output_directory: Path = parser.parse_args().output_directory.expanduser()
    try:
        if output_directory.exists() and any(output_directory.iterdir()):
            parser.exit(
                1, f"{parser.prog}: {output_directory} is not empty: name a new directory\n"
            )
        shutil.copytree(DATA_DIRECTORY, output_directory, dirs_exist_ok=True)
    except OSError as error:
        parser.exit(1, f"{parser.prog}: {error}\n")
    print(f"The examples are in {output_directory / 'examples'}. Run one from there:")
    print("  lmp -in in.water -sf rbe")
