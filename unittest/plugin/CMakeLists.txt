set(lmp "${LAMMPS_BUILD_DIR}/lmp")
if(LAMMPS_EXECUTABLE)
    set(lmp "${LAMMPS_EXECUTABLE}")
endif()
# These tests read files of the LAMMPS source tree, or cover features that require its headers.
if(NOT RBE_WITH_LAMMPS_SOURCE)
    set(excluded_tests
        -StoredReference.*:PairPackages.ThreadsWithCharmmDihedrals:PairScripts.MoleculeTemplates)
    string(APPEND excluded_tests :Tune.SupportsHybridTip4pAndCharmmStyles
        :Tune.UntunableScriptsRunAndLogTheReason :SampledStyles.Table* :DeviceSampledStyles.* :SampledStyles.Drude* :Rdf.*
        :SampledStyles.SoftCoreOverlay* :Shake.EveryClusterType*:Shake.InsertedMolecules*)
endif()

add_executable(test_plugin lammps_instance.cpp test_callers.cpp test_command.cpp test_defaults.cpp
    test_device_events.cpp test_device_styles.cpp test_differential.cpp test_dynamics.cpp
    test_electrodes.cpp test_features.cpp test_hard_systems.cpp test_ranks.cpp test_real_space.cpp
    test_shake.cpp test_distributed_kvectors.cpp test_suffix_styles.cpp test_stored_reference.cpp
    test_tune.cpp pair_scripts.cpp test_pair_scripts.cpp test_pair_properties.cpp
    test_sampled_styles.cpp test_rdf.cpp test_check_command.cpp)
add_dependencies(test_plugin rbeplugin)
add_library(event_counter SHARED event_counter.c)
set_target_properties(event_counter PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(test_plugin PRIVATE ${host_libraries} event_counter)
target_compile_options(test_plugin PRIVATE -O0)
target_precompile_headers(test_plugin PRIVATE <gmock/gmock.h> <fstream> <random> <sstream>)
target_link_options(test_plugin PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hide_format.map")
target_compile_definitions(test_plugin PRIVATE RBE_LAMMPS_VERSION=${RBE_LAMMPS_VERSION}
    RBE_POTENTIALS="${PROJECT_SOURCE_DIR}/potentials" RBE_STORED_TESTS="${upstream}/tests")

# Without these, MPICH ranks busy-wait, and oversubscribed runs take a hundred times as long.
set(mpich_yield_settings MPIR_CVAR_CH4_PROGRESS_THROTTLE=1 MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=32)

# Further arguments are environment variables, as NAME=value. The variable test_program may name
# another executable.
function(add_plugin_test name rank_count filter)
    if(NOT test_program)
        set(test_program test_plugin)
    endif()
    add_test(NAME plugin.${name}.ranks${rank_count}
        COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${rank_count} $<TARGET_FILE:${test_program}>
            --gtest_brief=1 --gtest_filter=${filter}${excluded_tests})
    set_tests_properties(plugin.${name}.ranks${rank_count} PROPERTIES TIMEOUT 1200 PROCESSORS ${rank_count}
        FAIL_REGULAR_EXPRESSION SKIPPED
        ENVIRONMENT "${plugin_path};OMP_NUM_THREADS=1;OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive;OMPI_MCA_hwloc_base_binding_policy=none;${mpich_yield_settings};${ARGN}")
endfunction()

foreach(rank_count IN ITEMS 1 3)
    add_plugin_test(features ${rank_count} Features*:StoredReference.*)
    add_plugin_test(callers ${rank_count} Callers.*:Dynamics.*:Respa.*)
    add_plugin_test(command ${rank_count} Command.*:InputErrors.*:Lifecycle.*:RealSpace.*)
endforeach()
foreach(rank_count IN ITEMS 1 3)
    add_plugin_test(pair_scripts ${rank_count} PairScripts.*)
    add_plugin_test(electrodes ${rank_count} Electrodes.*)
    add_plugin_test(check ${rank_count} CheckCommand.*)
    add_plugin_test(shake ${rank_count} Shake.*)
endforeach()
foreach(rank_count IN ITEMS 1 3)
    if(RBE_WITH_LAMMPS_SOURCE)
        add_plugin_test(electrode_fixes ${rank_count} ElectrodeFixes.*)
    else()
        add_plugin_test(without_source ${rank_count} WithoutSource.*)
    endif()
endforeach()
if(RBE_WITH_LAMMPS_SOURCE)
    include(bonded/tests.cmake)
    add_library(planted_pair MODULE planted_pair.cpp)
    target_link_libraries(planted_pair PRIVATE rbe_registry)
    set_target_properties(planted_pair PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    add_dependencies(test_plugin planted_pair)
    set_source_files_properties(test_check_command.cpp PROPERTIES
        COMPILE_DEFINITIONS RBE_PLANTED_PAIR="$<TARGET_FILE:planted_pair>")
    add_plugin_test(planted_coefficient 1 PlantedCoefficient.*)
endif()
add_plugin_test(hard_systems 2 HardSystems.*)
add_plugin_test(summary 1 RunSummary.*)
add_plugin_test(summary 3 RunSummary.Short*)
add_plugin_test(heating 1 Heating.*)
add_plugin_test(tune 2 Tune.*)
add_plugin_test(partitions 2 Partitions.*)
foreach(rank_count IN ITEMS 1 2 3 8)
    add_plugin_test(same_results ${rank_count} Ranks.*)
endforeach()

if(RBE_KOKKOS)
    foreach(thread_count IN ITEMS 1 2)
        foreach(rank_count IN ITEMS 1 2)
            # The whole suite runs once for each kind of kernel, with equal thread and rank counts.
            set(filter Ranks.*:DistributedKvectors.*:Command.RunsTheExpected*)
            if(thread_count EQUAL rank_count)
                set(filter ${filter}:Features*:Callers.*:Dynamics.*:InputErrors.NonNumeric*)
                string(APPEND filter :Lifecycle.*:Tune.Keeps*)
            endif()
            set(kokkos "RBE_TEST_ARGUMENTS=-k on t ${thread_count} -sf kk" RBE_TEST_SUFFIX=/kk)
            add_plugin_test(kk.simd.threads${thread_count} ${rank_count} ${filter} ${kokkos})
            add_plugin_test(kk.device.threads${thread_count} ${rank_count} ${filter} ${kokkos}
                "RBE_TEST_KEYWORDS=kernels kokkos" RBE_TEST_LOGS=Kokkos)
        endforeach()
    endforeach()
    foreach(rank_count IN ITEMS 1 2)
        add_plugin_test(kk.check ${rank_count} CheckCommand.* RBE_KERNELS=kokkos)
        add_plugin_test(kk.suffix ${rank_count} DeviceStyles.*)
        add_plugin_test(kk.sampled_styles ${rank_count} DeviceSampledStyles.* RBE_KERNELS=kokkos)
    endforeach()
    set(device RBE_KERNELS=kokkos RBE_TEAM_SIZE=2)
    foreach(rank_count IN ITEMS 1 3 8)
        add_plugin_test(kk.pair_properties ${rank_count} PairProperties.* ${device}
            "RBE_TEST_ARGUMENTS=-k on t 2 -sf kk" RBE_TEST_SCRIPT_COUNT=21)
        add_plugin_test(kk.differential ${rank_count} Differential.* ${device}
            RBE_DIFFERENTIAL_FIRST=${rank_count}000 RBE_DIFFERENTIAL_COUNT=6)
    endforeach()
    add_plugin_test(kk.events 1 DeviceEvents.* ${device} "KOKKOS_TOOLS_LIBS=$<TARGET_FILE:event_counter>")
    if(RBE_WITH_LAMMPS_SOURCE)
        target_sources(test_plugin PRIVATE test_device_shake.cpp)
        foreach(rank_count IN ITEMS 1 3)
            add_plugin_test(kk.shake ${rank_count} DeviceShake.*)
        endforeach()
    endif()
    add_plugin_test(kk.device.empty_rank 2 Defaults.* "RBE_TEST_ARGUMENTS=-k on t 1 -sf kk"
        "RBE_TEST_KEYWORDS=kernels kokkos")
    add_plugin_test(kk.device.distributed_kvectors 8 DistributedKvectors.*
        "RBE_TEST_ARGUMENTS=-k on t 1 -sf kk" RBE_TEST_SUFFIX=/kk
        "RBE_TEST_KEYWORDS=kernels kokkos" RBE_TEST_LOGS=Kokkos)
else()
    foreach(rank_count IN ITEMS 1 3)
        add_plugin_test(suffix_styles ${rank_count} SuffixStyles.*)
    endforeach()
    foreach(rank_count IN ITEMS 1 3 8)
        add_plugin_test(pair_properties ${rank_count} PairProperties.*)
    endforeach()
    foreach(rank_count IN ITEMS 1 2 3 7 8 12 27 64)
        add_plugin_test(distributed_kvectors ${rank_count} DistributedKvectors.*)
    endforeach()
    add_plugin_test(distributed_kvectors.omp 3 DistributedKvectors.*
        "RBE_TEST_ARGUMENTS=-sf omp -pk omp 2" RBE_TEST_SUFFIX=/omp)
    foreach(rank_count IN ITEMS 1 2)
        add_plugin_test(defaults ${rank_count} Defaults.*:DefaultsWithSuffix.*)
    endforeach()
    foreach(rank_count IN ITEMS 1 2 3 4)
        add_plugin_test(differential ${rank_count} Differential.* RBE_DIFFERENTIAL_FIRST=${rank_count}000)
    endforeach()
    add_plugin_test(defaults 3 DefaultsWithSuffix.*)
    foreach(rank_count IN ITEMS 1 3)
        add_plugin_test(sampled_styles ${rank_count} SampledStyles.*:Rdf.*)
    endforeach()
    add_plugin_test(stress_noise 1 StressNoise.*)
    add_plugin_test(pair_packages 2 PairPackages.*)
    add_plugin_test(other_packages 1 OtherPackages.*)
    add_plugin_test(omp 1 Features*:Ranks.*:Command.RunsTheExpected*
        "RBE_TEST_ARGUMENTS=-sf omp -pk omp 2" RBE_TEST_SUFFIX=/omp "RBE_TEST_LOGS=2 threads")
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME plugin.python
    COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_python.py" $<TARGET_FILE:rbeplugin>)
if(RBE_WITH_LAMMPS_SOURCE)
    set_tests_properties(plugin.python PROPERTIES
        ENVIRONMENT "PYTHONPATH=${RBE_LAMMPS_SRC}/../python;LD_LIBRARY_PATH=${LAMMPS_BUILD_DIR}")
else()
    set_tests_properties(plugin.python PROPERTIES ENVIRONMENT "LD_LIBRARY_PATH=${RBE_MPI_LIBRARY_DIR}")
endif()

add_test(NAME plugin.install
    COMMAND Python3::Interpreter -B "${PROJECT_SOURCE_DIR}/unittest/install/test_install.py")
set_tests_properties(plugin.install PROPERTIES ENVIRONMENT "CMAKE_GENERATOR=${CMAKE_GENERATOR}")

# Runs an example, and then rbe/check.
function(add_checked_example script)
    set(input "${CMAKE_CURRENT_BINARY_DIR}/in.check_${script}")
    file(WRITE "${input}" "include in.${script}\nrbe/check 5\n")
    add_test(NAME example.${script}.check WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/examples"
        COMMAND "${lmp}" -in "${input}" -log none -nocite -sf rbe -var cells 6 -var settle 30 -var steps 20)
    set_tests_properties(example.${script}.check PROPERTIES TIMEOUT 300
        ENVIRONMENT "${plugin_path};OMP_NUM_THREADS=1" PASS_REGULAR_EXPRESSION "verdict = PASS")
endfunction()

# Further arguments define variables of the input script.
function(add_example_test name script)
    set(arguments_rbe -sf rbe)
    foreach(solver IN ITEMS rbe pppm)
        add_test(NAME example.${name}.${solver} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/examples"
            COMMAND "${lmp}" -in in.${script} -log none -nocite ${arguments_${solver}}
                -var cells 6 -var settle 30 -var steps 20 ${ARGN})
        set_tests_properties(example.${name}.${solver} PROPERTIES TIMEOUT 300
            ENVIRONMENT "${plugin_path};OMP_NUM_THREADS=1" FAIL_REGULAR_EXPRESSION "[ -]nan")
    endforeach()
    set_tests_properties(example.${name}.rbe PROPERTIES PASS_REGULAR_EXPRESSION "RBE plan.*Total wall time")
endfunction()

foreach(script IN ITEMS water brine electrolyte molten_salt slab walls capacitor)
    add_example_test(${script} ${script})
    add_checked_example(${script})
endforeach()
add_example_test(npt water -var ensemble npt)
add_example_test(flexible water -var model spcfw)
add_example_test(tip4p water -var model tip4p2005)
add_example_test(empty_capacitor capacitor -var filled 0)
# The analytic charge is 0.179189: see bench/validation/capacitor.py.
set_tests_properties(example.empty_capacitor.rbe PROPERTIES
    PASS_REGULAR_EXPRESSION "voltage 2 charge 0[.]179[12]")

# A loader compiled for a different LAMMPS build must report the mismatch with `message`.
function(add_mismatch_test name message)
    add_library(loader_${name} MODULE "${PROJECT_SOURCE_DIR}/plugin/host/loader.c")
    set_target_properties(loader_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${name}" OUTPUT_NAME rbeplugin PREFIX "")
    target_include_directories(loader_${name} SYSTEM PRIVATE "${RBE_LAMMPS_SRC}" ${MPI_C_INCLUDE_DIRS})
    target_compile_definitions(loader_${name} PRIVATE RBE_STYLES_LIBRARY="rbestyles.so" ${ARGN})
    add_test(NAME plugin.mismatch.${name} COMMAND "${lmp}" -in /dev/null -log none)
    set_tests_properties(plugin.mismatch.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${message}.*Total wall time"
        ENVIRONMENT "LAMMPS_PLUGIN_PATH=${CMAKE_CURRENT_BINARY_DIR}/${name}")
endfunction()

set(version RBE_LAMMPS_VERSION=${RBE_LAMMPS_VERSION})
set(sizes RBE_LAMMPS_SIZES="smallbig")
add_mismatch_test(version "built for LAMMPS version 20200101" RBE_LAMMPS_VERSION=20200101 ${sizes} RBE_WITH_MPI)
math(EXPR earlier_version "${RBE_LAMMPS_VERSION} - 1")
add_mismatch_test(release "built for LAMMPS version ${earlier_version}"
    RBE_LAMMPS_VERSION=${earlier_version} ${sizes} RBE_WITH_MPI)
# A development version passes the version check, and then fails to find the styles library.
add_mismatch_test(development "needs rbestyles.so in the same directory" RBE_LAMMPS_VERSION=${earlier_version}
    RBE_LAMMPS_DEVELOPMENT ${sizes} RBE_WITH_MPI)
add_mismatch_test(sizes "integer sizes bigbig" ${version} RBE_LAMMPS_SIZES="bigbig" RBE_WITH_MPI)
add_mismatch_test(mpi "built with no MPI" ${version} ${sizes})
add_mismatch_test(missing_styles "needs rbestyles.so in the same directory" ${version} ${sizes} RBE_WITH_MPI)
