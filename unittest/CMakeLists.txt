find_package(GTest REQUIRED)
find_package(Threads REQUIRED)
include(GoogleTest)
add_compile_options(${RBE_WARNINGS})

add_library(reference STATIC core/reference.cpp)
target_link_libraries(reference PUBLIC rbe GTest::gtest)

option(RBE_CORE_TESTS "With RBE_TESTS, also build the tests of the C library" ON)
if(RBE_CORE_TESTS)
    include(core/tests.cmake)
endif()

if(TARGET rbe_kokkos)
    add_executable(test_kokkos core/test_kokkos.cpp core/test_kokkos_pairs.cpp core/test_kokkos_tools.cpp
        core/test_kokkos_candidates.cpp core/test_kokkos_bonded.cpp
        core/test_kokkos_shake.cpp core/pair_system.cpp core/sweep/cases.cpp)
    target_link_libraries(test_kokkos PRIVATE rbe_kokkos Kokkos::kokkos reference Threads::Threads)
    rbe_compile_with_kokkos(test_kokkos)
    add_test(NAME kokkos.kernels COMMAND test_kokkos)
    set_tests_properties(kokkos.kernels PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=1;OMP_PROC_BIND=false")
    add_test(NAME kokkos.self_check COMMAND kokkos_bench 3000)
    if("OPENMP" IN_LIST Kokkos_DEVICES AND NOT "CUDA" IN_LIST Kokkos_DEVICES)
        add_test(NAME kokkos.kernels.teams_of_two COMMAND test_kokkos)
        set_tests_properties(kokkos.kernels.teams_of_two PROPERTIES PROCESSORS 2
            ENVIRONMENT "OMP_NUM_THREADS=2;OMP_PROC_BIND=false;RBE_TEAM_SIZE=2")
    endif()
endif()

# These need a LAMMPS with MPI and a shared library.
if(TARGET rbeplugin AND LAMMPS_BUILD_DIR)
    find_package(MPI REQUIRED COMPONENTS C)
    find_library(lammps_library lammps PATHS "${LAMMPS_BUILD_DIR}" NO_DEFAULT_PATH NO_CACHE REQUIRED)
    set(upstream "${RBE_LAMMPS_SRC}/../unittest/force-styles")
    set(plugin_path "LAMMPS_PLUGIN_PATH=$<TARGET_FILE_DIR:rbeplugin>")
    set(host_libraries lammps_headers "${lammps_library}" MPI::MPI_C GTest::gmock)
    add_subdirectory(plugin)
    add_subdirectory(force-styles)
endif()
