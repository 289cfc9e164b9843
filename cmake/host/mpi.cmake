# Finds mpi.h of the host's MPI. The plugin links no MPI: it uses the one that LAMMPS has loaded.

function(rbe_report_mpi_error problem)
    set(mpi "${RBE_LAMMPS_MPI}")
    if(NOT mpi)
        set(mpi "LAMMPS's MPI")
    endif()
    rbe_fatal_error("${problem}: load the module or install the development package of ${mpi}, or name "
        "its mpicc with -DMPI_C_COMPILER=/path/to/mpicc.")
endfunction()

# Adds the directory of mpi.h to the interface library `target`.
function(rbe_use_mpi_headers target)
    set(wrapper mpicc.mpich) # Debian's names, for systems with both implementations
    if(RBE_LAMMPS_MPI MATCHES "Open MPI")
        set(wrapper mpicc.openmpi)
    endif()
    get_filename_component(prefix "${RBE_MPI_LIBRARY_DIR}" DIRECTORY)
    if(prefix AND NOT MPI_C_COMPILER AND EXISTS "${prefix}/include/mpi.h")
        set(MPI_C_HEADER_DIR "${prefix}/include")
        set(MPI_C_INCLUDE_DIRS "${prefix}/include")
    else()
        if(RBE_LAMMPS_MPI)
            find_program(MPI_C_COMPILER NAMES ${wrapper} mpicc NAMES_PER_DIR HINTS "${prefix}/bin")
        endif()
        find_package(MPI QUIET COMPONENTS C)
        if(NOT MPI_C_FOUND)
            rbe_report_mpi_error("No MPI compiler was found, or it does not work")
        endif()
    endif()
    # Cray's compilers have MPI built in, and report no header directory.
    if(RBE_LAMMPS_MPI AND EXISTS "${MPI_C_HEADER_DIR}/mpi.h")
        file(STRINGS "${MPI_C_HEADER_DIR}/mpi.h" open_mpi REGEX "define +OPEN_MPI")
        if((open_mpi AND wrapper MATCHES mpich) OR (NOT open_mpi AND wrapper MATCHES openmpi))
            rbe_report_mpi_error("${MPI_C_HEADER_DIR}/mpi.h belongs to a different MPI than LAMMPS's")
        endif()
    endif()
    target_include_directories(${target} SYSTEM INTERFACE ${MPI_C_INCLUDE_DIRS})
    target_compile_definitions(${target} INTERFACE ${MPI_C_COMPILE_DEFINITIONS}
        RBE_WITH_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endfunction()
