# Queries the build configuration of LAMMPS_EXECUTABLE.

# Sets RBE_LAMMPS_RELEASE, RBE_LAMMPS_PACKAGES, RBE_LAMMPS_MPI (its name and version),
# RBE_LAMMPS_BINARY (the program behind any wrapper), RBE_LAMMPS_GCC_VERSION (if GCC built it), and
# LAMMPS's own options BUILD_MPI, LAMMPS_SIZES, KOKKOS_PREC and KOKKOS_LAYOUT.
function(rbe_query_lammps)
    if(NOT EXISTS "${LAMMPS_EXECUTABLE}" OR IS_DIRECTORY "${LAMMPS_EXECUTABLE}")
        rbe_fatal_error("There is no program at ${LAMMPS_EXECUTABLE}: give the path of the LAMMPS "
            "executable that you run, which is often named lmp.")
    endif()
    rbe_run_lammps(help "${PROJECT_BINARY_DIR}" -h)
    if(NOT help MATCHES "Parallel Simulator - (${RBE_DATE_PATTERN}[^\n]*)")
        rbe_find_error_line(error_line "${help}")
        rbe_fatal_error("${LAMMPS_EXECUTABLE} -h printed ${error_line} instead of LAMMPS's help: give a "
            "LAMMPS executable that runs in this shell, and load its modules first.")
    endif()
    string(STRIP "${CMAKE_MATCH_1}" release)
    # A build between two releases appends its git commit.
    string(REGEX REPLACE "( - Development| - Maintenance) - .*" "\\1" release "${release}")
    set(RBE_LAMMPS_RELEASE "${release}" PARENT_SCOPE)

    string(REGEX MATCH "Installed packages:([-A-Z0-9 \n]*)\n" section "${help}")
    string(REGEX MATCHALL "[-A-Z0-9]+" packages "${CMAKE_MATCH_1}")
    if(NOT "KSPACE" IN_LIST packages)
        rbe_fatal_error("${LAMMPS_EXECUTABLE} has no KSPACE package: use a LAMMPS that was built with "
            "-DPKG_KSPACE=on and -DPKG_PLUGIN=on, such as the one from pip install 'lammps[mpi]'.")
    elseif(NOT "PLUGIN" IN_LIST packages)
        rbe_fatal_error("${LAMMPS_EXECUTABLE} has no PLUGIN package: rebuild it with -DPKG_PLUGIN=on, or "
            "compile the styles into it as docs/installing.md shows.")
    endif()
    set(RBE_LAMMPS_PACKAGES ${packages} PARENT_SCOPE)

    string(REGEX MATCH "-DLAMMPS_(SMALLBIG|BIGBIG|SMALLSMALL)" flag "${help}")
    string(TOLOWER "${CMAKE_MATCH_1}" sizes)
    string(REGEX MATCH "\nMPI v[0-9.]+: *([^\n,]*)" line "${help}")
    string(REGEX REPLACE "( Version:)?[ \t]+" " " mpi "${CMAKE_MATCH_1}")
    if(NOT sizes OR NOT mpi)
        rbe_fatal_error("LAMMPS ${release} does not report its MPI and integer sizes: use a newer one.")
    endif()
    set(LAMMPS_SIZES ${sizes} PARENT_SCOPE)
    if(mpi MATCHES STUBS)
        set(BUILD_MPI OFF PARENT_SCOPE)
        set(mpi "no MPI")
    else()
        set(BUILD_MPI ON PARENT_SCOPE)
    endif()
    set(RBE_LAMMPS_MPI "${mpi}" PARENT_SCOPE)

    set(summary "found LAMMPS ${release}, with ${mpi} and ${sizes} integers")
    if(help MATCHES "KOKKOS package API: *([^\n]*)\nKOKKOS package precision: *([a-z]+)")
        set(KOKKOS_PREC ${CMAKE_MATCH_2} PARENT_SCOPE)
        string(APPEND summary ", and Kokkos (${CMAKE_MATCH_1}) in ${CMAKE_MATCH_2} precision")
    endif()
    if(help MATCHES "KOKKOS package view layout: *([a-z]+)")
        set(KOKKOS_LAYOUT ${CMAKE_MATCH_1} PARENT_SCOPE)
    endif()
    rbe_print_status("${summary}")
    if(help MATCHES "\nCompiler: GNU C[+][+] ([0-9]+)")
        set(RBE_LAMMPS_GCC_VERSION ${CMAKE_MATCH_1} PARENT_SCOPE)
    endif()

    set(binary "${LAMMPS_EXECUTABLE}")
    if(help MATCHES "Usage example: (/[^\n]*) -var t 300")
        set(binary "${CMAKE_MATCH_1}")
    endif()
    get_filename_component(binary "${binary}" REALPATH)
    set(RBE_LAMMPS_BINARY "${binary}" PARENT_SCOPE)
endfunction()

# Sets RBE_LAMMPS_LIBRARY_DIR, RBE_MPI_LIBRARY_DIR and RBE_KOKKOS_LIBRARY_DIR to the directories of
# the shared libraries that the running LAMMPS has loaded, so wrappers and modules are accounted
# for. Each is empty if there is no such library, or no /proc.
function(rbe_query_libraries)
    file(WRITE "${PROJECT_BINARY_DIR}/in.libraries" "shell cat '/proc/$PPID/maps'\n")
    rbe_run_lammps(maps "${PROJECT_BINARY_DIR}" -in "${PROJECT_BINARY_DIR}/in.libraries")
    foreach(library IN ITEMS LAMMPS MPI KOKKOS)
        string(TOLOWER ${library} name)
        string(REGEX MATCH " (/[^\n]*)/lib${name}[^/\n]*[.]so" line "${maps}")
        set(RBE_${library}_LIBRARY_DIR "${CMAKE_MATCH_1}" PARENT_SCOPE)
    endforeach()
endfunction()
