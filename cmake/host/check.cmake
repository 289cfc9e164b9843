# Runs in.check with the plugin that has just been built, in RBE_PLUGIN_DIR.
cmake_minimum_required(VERSION 4.4)
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)

set(limit 2e-4) # twice the accuracy in in.check
rbe_run_lammps(log "${RBE_PLUGIN_DIR}" -in "${CMAKE_CURRENT_LIST_DIR}/in.check")
message(STATUS "${log}")
if(NOT log MATCHES "coul/long is replaced" OR NOT log MATCHES "rbe replaces kspace style ewald"
        OR NOT log MATCHES "\nrelative force error = ([^\n]+)")
    rbe_find_error_line(error_line "${log}")
    rbe_fatal_error("The plugin was built, but ${LAMMPS_EXECUTABLE} printed ${error_line} when "
        "running in.check: build with the compiler, the MPI and the source of that LAMMPS.")
endif()
if(NOT CMAKE_MATCH_1 LESS limit)
    rbe_fatal_error("The force error relative to ewald, ${CMAKE_MATCH_1}, exceeds the limit of ${limit}: "
        "build with the compiler and the source of ${LAMMPS_EXECUTABLE}, and no custom flags.")
endif()
rbe_print_status("the force error relative to ewald is ${CMAKE_MATCH_1}, at an accuracy of 1e-4")
