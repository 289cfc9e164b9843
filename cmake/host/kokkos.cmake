# Finds the Kokkos that LAMMPS_EXECUTABLE was built with.

# Sets `directory` to the directory of its KokkosConfig.cmake, or to a false value. A bundled Kokkos
# stays in LAMMPS's build directory. An external one is named there, or is a loaded library.
function(rbe_find_kokkos_of_lammps directory)
    cmake_path(GET RBE_LAMMPS_BINARY PARENT_PATH binary_directory)
    set(candidates "")
    foreach(build IN ITEMS "${binary_directory}" "${RBE_LAMMPS_LIBRARY_DIR}" "${LAMMPS_BUILD_DIR}")
        if(build AND EXISTS "${build}/CMakeCache.txt")
            load_cache("${build}" READ_WITH_PREFIX host_ EXTERNAL_KOKKOS Kokkos_DIR)
            if(host_EXTERNAL_KOKKOS)
                list(APPEND candidates "${host_Kokkos_DIR}")
            else()
                list(APPEND candidates "${build}/cmake_packages/Kokkos" "${build}/lib/cmake/Kokkos"
                    "${build}/lib64/cmake/Kokkos")
            endif()
        endif()
    endforeach()
    if(RBE_KOKKOS_LIBRARY_DIR)
        list(APPEND candidates "${RBE_KOKKOS_LIBRARY_DIR}/cmake/Kokkos")
    endif()
    find_path(found KokkosConfig.cmake PATHS ${candidates} NO_DEFAULT_PATH NO_CACHE)
    set(${directory} "${found}" PARENT_SCOPE)
endfunction()

# Sets RBE_KOKKOS, unless the user has set it, and points find_package(Kokkos) at LAMMPS's.
function(rbe_choose_kokkos)
    if(NOT "KOKKOS" IN_LIST RBE_LAMMPS_PACKAGES OR (DEFINED CACHE{RBE_KOKKOS} AND NOT RBE_KOKKOS))
        return()
    endif()
    if(NOT Kokkos_ROOT AND NOT Kokkos_DIR)
        rbe_find_kokkos_of_lammps(directory)
        if(directory)
            set(Kokkos_DIR "${directory}" PARENT_SCOPE)
            rbe_print_status("using the Kokkos in ${directory}")
        elseif(NOT RBE_KOKKOS)
            rbe_print_status("the device styles are disabled, since LAMMPS's Kokkos was not found: for them, "
                "name LAMMPS's build directory with -DLAMMPS_BUILD_DIR=/path/to/build")
            return()
        endif()
    endif()
    set(RBE_KOKKOS ON PARENT_SCOPE)
endfunction()
