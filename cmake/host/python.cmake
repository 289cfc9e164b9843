# For `pip install`: sets LAMMPS_EXECUTABLE to the lmp of the environment that pip installs into.
function(rbe_find_pypi_lammps)
    find_package(Python REQUIRED COMPONENTS Interpreter)
    # -E undoes pip's isolation of the build.
    execute_process(COMMAND "${Python_EXECUTABLE}" -E -c [[
from importlib.metadata import files
print(*(f.locate().resolve() for f in files("lammps") if f.parts[-2:] == ("bin", "lmp")), end="")
]] OUTPUT_VARIABLE executable ERROR_QUIET)
    if(NOT executable)
        rbe_fatal_error("${Python_EXECUTABLE} has no LAMMPS from PyPI: run pip install 'lammps[mpi]' "
            "first, or use scripts/install for any other LAMMPS.")
    endif()
    set(LAMMPS_EXECUTABLE "${executable}" PARENT_SCOPE)
endfunction()
