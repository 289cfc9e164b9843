"""Random Batch Ewald for LAMMPS. PyPI's `lammps` package finds the plugin through this module."""

import contextlib
import ctypes
from importlib import metadata
from pathlib import Path

MPI_LIBRARY = "libmpi.so.12"


def _load_mpi() -> None:
    """Load PyPI's MPICH, unless the system loader already finds an MPICH-compatible MPI.

    `lammps` adds its directory to LD_LIBRARY_PATH, which is too late for the running interpreter.
    """
    with contextlib.suppress(OSError):
        ctypes.CDLL(MPI_LIBRARY)
        return
    with contextlib.suppress(metadata.PackageNotFoundError, OSError):
        for file in metadata.files("mpich") or []:
            if file.name == MPI_LIBRARY:
                ctypes.CDLL(str(file.locate()))


def get_plugin_directory() -> str:
    """Return the directory that `lammps` adds to LAMMPS_PLUGIN_PATH when it is imported."""
    _load_mpi()
    return str(Path(__file__).parent)
