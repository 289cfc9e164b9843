# The tests of the C library. They need neither LAMMPS nor Kokkos.
add_executable(test_core core/test_bonded_kernels.cpp core/test_check.cpp core/test_distributed_kvectors.cpp
    core/test_errors.cpp core/test_kernels.cpp core/test_plan.cpp core/test_potentials.cpp core/test_prolate.cpp
    core/test_samplers.cpp core/test_slabs.cpp core/test_sums.cpp)
target_link_libraries(test_core PRIVATE reference GTest::gtest_main Threads::Threads)
gtest_discover_tests(test_core TEST_PREFIX core. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST)

add_executable(test_sweep core/sweep/cases.cpp core/sweep/pppm_script.cpp core/sweep/test_sweep.cpp)
target_link_libraries(test_sweep PRIVATE reference GTest::gtest_main)
add_test(NAME core.sweep COMMAND test_sweep)
# A sheet of rock salt, whose Bragg peaks lie among the sampled k-vectors.
add_test(NAME core.sweep.thin_crystal COMMAND test_sweep)
set_tests_properties(core.sweep.thin_crystal PROPERTIES ENVIRONMENT "RBE_SWEEP_FIRST=294;RBE_SWEEP_CASES=1")

# A crystal whose aliasing error grows as it drifts across the grid.
add_test(NAME core.sweep.drifting_crystal COMMAND test_sweep)
set_tests_properties(core.sweep.drifting_crystal PROPERTIES ENVIRONMENT "RBE_SWEEP_FIRST=5340;RBE_SWEEP_CASES=1")

add_executable(test_stages core/stages/test_stages.cpp)
rbe_add_kernels_to(test_stages stages core/stages/stages.c)
target_link_libraries(test_stages PRIVATE rbe GTest::gtest_main)
gtest_discover_tests(test_stages TEST_PREFIX core. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST)

add_test(NAME core.layers COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}/src
    -P ${CMAKE_CURRENT_SOURCE_DIR}/core/check_layers.cmake)

add_executable(test_pairs core/pair_system.cpp core/test_pairs.cpp core/test_curves.cpp
    core/test_cutoff_search.cpp)
target_link_libraries(test_pairs PRIVATE rbe GTest::gtest_main Threads::Threads)
gtest_discover_tests(test_pairs TEST_PREFIX core. DISCOVERY_MODE PRE_TEST)

add_executable(test_shake core/test_shake.cpp)
target_link_libraries(test_shake PRIVATE rbe GTest::gtest_main)
gtest_discover_tests(test_shake TEST_PREFIX core. DISCOVERY_MODE PRE_TEST)

add_executable(madelung ../examples/madelung.c)
target_link_libraries(madelung PRIVATE rbe)
add_test(NAME core.example COMMAND madelung)
set_tests_properties(core.example PROPERTIES PASS_REGULAR_EXPRESSION "1[.]7475645")
