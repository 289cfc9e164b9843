add_library(synthetic STATIC common/synthetic.c)
target_link_libraries(synthetic PUBLIC rbe)
target_include_directories(synthetic PUBLIC common)
target_compile_options(synthetic PRIVATE ${RBE_C_WARNINGS})
add_executable(core_bench speed/core_bench.c)
target_link_libraries(core_bench PRIVATE synthetic)
target_compile_options(core_bench PRIVATE ${RBE_C_WARNINGS})

# bench/scaling/simulation.py also compiles this one, for simulated clusters.
if(TARGET test_plugin)
    find_package(MPI REQUIRED COMPONENTS C)
    add_executable(cluster_bench scaling/cluster_bench.c)
    target_link_libraries(cluster_bench PRIVATE synthetic MPI::MPI_C)
    target_compile_options(cluster_bench PRIVATE ${RBE_C_WARNINGS})
    add_test(NAME core.mpi COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 16
        $<TARGET_FILE:cluster_bench> 600000 2)
    set_tests_properties(core.mpi PROPERTIES PASS_REGULAR_EXPRESSION "shares 4 " PROCESSORS 2)
endif()
