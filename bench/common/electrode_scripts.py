"""The input scripts in LAMMPS's examples/PACKAGES/electrode, read from its source tree."""

import re
import shutil
from pathlib import Path

from common.lammps_run import WORK, prepare_work_directory


def _get_examples_directory() -> Path:
    return prepare_work_directory() / "lammps/examples/PACKAGES/electrode"


def list_scripts() -> list[str]:
    """Returns relative paths, such as graph-il/in.conp."""
    return sorted(
        str(path.relative_to(_get_examples_directory()))
        for path in _get_examples_directory().glob("*/in.*")
    )


def prepare_script(name: str) -> tuple[str, Path]:
    """Returns the script up to its first run command, with includes expanded, and a copy of its
    directory to run it in."""
    script, directory = _get_examples_directory() / name, WORK / "electrode-script"
    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(script.parent, directory)
    text = re.sub(
        r'(?m)^include\s+"?([^\s"]+).*',
        lambda line: (directory / line[1]).read_text(),
        script.read_text(),
    )
    return re.split(r"(?m)^run\s", text)[0], directory


def find_fix_id(text: str) -> str:
    return str(re.findall(r"(?m)^fix\s+(\S+)\s+\S+\s+electrode/", text)[0])
