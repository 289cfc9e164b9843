set(style_sources
    styles.cpp
    bonded/bonded_driver.cpp bonded/bonded_styles.cpp bonded/kernel_checks.cpp bonded/term_evaluator.cpp
    check/check_command.cpp check/trial_run.cpp check/verdict.cpp
    constraints/cluster_list.cpp constraints/fix_shake_rbe.cpp constraints/shake_solver.cpp
    electrode/etypes_lists.cpp electrode/kspace_styles.cpp
    host/known_styles.cpp host/neighbor_requests.cpp host/parallel.cpp host/respa_levels.cpp
    host/run_record.cpp host/script_analysis.cpp host/source_classes.cpp host/step_workload.cpp host/style_names.cpp
    host/sub_styles.cpp host/tip4p.cpp
    kspace/arguments.cpp kspace/base_solver.cpp kspace/compute_rbe.cpp kspace/ghost_cutoff.cpp kspace/kspace_rbe.cpp
    kspace/kspace_rbe_splitting.cpp kspace/kspace_rbe_step.cpp kspace/real_space.cpp kspace/real_space_monitor.cpp
    kspace/report.cpp kspace/setup_cache.cpp kspace/splitting_rules.cpp kspace/stage_times.cpp
    kspace/styles.cpp kspace/suffix_style.cpp kspace/support.cpp
    pair/base_list.cpp pair/base_model.cpp pair/coefficient_check.cpp pair/ghost_comm.cpp
    pair/host_driver.cpp pair/omp_bonded_styles.cpp pair/pair_driver.cpp pair/pair_styles.cpp
    pair/shared_pass.cpp pair/topology.cpp pair/wrapped_style.cpp
    pair/base_probe.cpp pair/drude_dipoles.cpp pair/force_comparison.cpp pair/host_pair_rbe.cpp
    pair/sampled_model.cpp pair/sampled_pair_rbe.cpp pair/style_sampler.cpp pair/sampled_styles.cpp
    pair/compute_rdf.cpp pair/rdf_columns.cpp
    summary/run_summary.cpp summary/step_parts.cpp
    tune/swap.cpp tune/tune.cpp)
# Linked into each style library.
set(registry_sources host/device_styles.cpp host/registry.cpp)
# These derive from classes of the ELECTRODE package.
set(electrode_sources electrode/erfc_remainder.cpp electrode/fix_styles.cpp electrode/list_partition.cpp)

add_library(rbe_glue INTERFACE)
target_include_directories(rbe_glue INTERFACE .)
target_link_libraries(rbe_glue INTERFACE rbe lammps_headers)
target_compile_options(rbe_glue INTERFACE ${RBE_WARNINGS})
if(RBE_WITH_LAMMPS_SOURCE)
    target_compile_definitions(rbe_glue INTERFACE RBE_WITH_LAMMPS_SOURCE)
endif()

if(RBE_BUILT_IN)
    add_library(rbe_built_in OBJECT ${style_sources} ${registry_sources} built_in.cpp)
    target_link_libraries(rbe_built_in PRIVATE rbe_glue)
    set_target_properties(rbe_built_in PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 20)
    if(PKG_ELECTRODE)
        target_sources(rbe_built_in PRIVATE ${electrode_sources})
        target_compile_definitions(rbe_built_in PRIVATE RBE_WITH_ELECTRODE)
    endif()
    return()
endif()

add_library(rbe_registry OBJECT ${registry_sources})
target_link_libraries(rbe_registry PUBLIC rbe_glue)

# Other libraries with device styles link to this one, so that all share one device context.
if(RBE_KOKKOS)
    add_library(rbestyles SHARED ${style_sources})
else()
    add_library(rbestyles MODULE ${style_sources})
endif()
target_link_libraries(rbestyles PRIVATE rbe_registry ${CMAKE_DL_LIBS})
set_property(SOURCE check/trial_run.cpp electrode/kspace_styles.cpp
    PROPERTY COMPILE_DEFINITIONS RBE_LAMMPS_VERSION=${RBE_LAMMPS_VERSION})
# Headers dominate a glue file's compile time.
set_target_properties(rbestyles PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 20)
find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
    target_link_libraries(rbestyles PRIVATE OpenMP::OpenMP_CXX)
endif()

add_library(rbeplugin MODULE host/loader.c)
target_link_libraries(rbeplugin PRIVATE lammps_headers ${CMAKE_DL_LIBS})
target_compile_options(rbeplugin PRIVATE ${RBE_C_WARNINGS})
target_compile_definitions(rbeplugin PRIVATE RBE_LAMMPS_VERSION=${RBE_LAMMPS_VERSION}
    RBE_LAMMPS_SIZES="${LAMMPS_SIZES}" RBE_STYLES_LIBRARY="$<TARGET_FILE_NAME:rbestyles>")
if(RBE_LAMMPS_RELEASE MATCHES "Development|Maintenance")
    target_compile_definitions(rbeplugin PRIVATE RBE_LAMMPS_DEVELOPMENT)
endif()

set(modules rbestyles)
# A library of fixes that derive from classes of a package, which a host may lack.
macro(rbe_add_fix_library name package)
    add_library(${name} MODULE ${ARGN})
    target_link_libraries(${name} PRIVATE rbe_registry)
    target_compile_definitions(rbeplugin PRIVATE RBE_${package}_LIBRARY="$<TARGET_FILE_NAME:${name}>")
    list(APPEND modules ${name})
endmacro()
if(RBE_WITH_LAMMPS_SOURCE)
    rbe_add_fix_library(rbefix_electrode ELECTRODE ${electrode_sources})
    if(RBE_KOKKOS)
        rbe_add_fix_library(rbefix_rigid RIGID constraints/device_entry_point.cpp)
    endif()
endif()
add_dependencies(rbeplugin ${modules})
list(APPEND modules rbeplugin)
set(RBE_MODULES ${modules} PARENT_SCOPE)
set_target_properties(${modules} PROPERTIES PREFIX "" SUFFIX .so)
if(APPLE)
    # LAMMPS's symbols are bound when it loads the plugin. This is untested.
    set_property(TARGET ${modules} APPEND PROPERTY LINK_OPTIONS LINKER:-undefined,dynamic_lookup)
endif()

if(LAMMPS_EXECUTABLE)
    add_custom_target(rbe_check ALL VERBATIM COMMENT "Checking the plugin against ewald"
        COMMAND ${CMAKE_COMMAND} "-DLAMMPS_EXECUTABLE=${LAMMPS_EXECUTABLE}" "-DSKBUILD=${SKBUILD}"
            "-DRBE_PLUGIN_DIR=$<TARGET_FILE_DIR:rbeplugin>" "-DRBE_STOP_FILE=${RBE_STOP_FILE}"
            -P "${PROJECT_SOURCE_DIR}/cmake/host/check.cmake")
    add_dependencies(rbe_check rbeplugin)
endif()

if(RBE_KOKKOS)
    set(precision_double DOUBLE_DOUBLE)
    set(precision_mixed SINGLE_DOUBLE)
    set(precision_single SINGLE_SINGLE)
    string(TOUPPER "${KOKKOS_LAYOUT}" layout)
    # An object library whose sources include the headers of LAMMPS's KOKKOS package.
    function(rbe_add_kokkos_glue target)
        add_library(${target} OBJECT ${ARGN})
        target_link_libraries(${target} PUBLIC rbe_glue rbe_kokkos)
        target_include_directories(${target} SYSTEM PRIVATE "${RBE_LAMMPS_SRC}/KOKKOS")
        target_compile_definitions(${target} PRIVATE LMP_KOKKOS
            LMP_KOKKOS_${precision_${KOKKOS_PREC}} LMP_KOKKOS_LAYOUT_${layout})
        if(RBE_DEVICE_LAUNCHER)
            target_compile_definitions(${target} PRIVATE LMP_KOKKOS_GPU=)
        endif()
        rbe_compile_with_kokkos(${target})
    endfunction()
    rbe_add_kokkos_glue(rbe_kokkos_atoms bonded/kokkos_term_list.cpp host/kokkos_atoms.cpp pair/kokkos_topology.cpp)
    target_sources(rbestyles PRIVATE bonded/device_bonded_driver.cpp host/device_context.cpp pair/device_driver.cpp pair/device_sampled_pair_rbe.cpp)
    target_link_libraries(rbestyles PRIVATE rbe_kokkos_atoms)
    target_compile_definitions(rbestyles PRIVATE RBE_WITH_KOKKOS)
    target_compile_definitions(rbeplugin PRIVATE RBE_WITH_KOKKOS RBE_KOKKOS_API="${RBE_KOKKOS_API}"
        RBE_KOKKOS_PREC="${KOKKOS_PREC}" RBE_KOKKOS_LAYOUT="${KOKKOS_LAYOUT}")
    if(TARGET rbefix_rigid)
        rbe_add_kokkos_glue(rbe_kokkos_shake constraints/kokkos_fix_shake.cpp)
        target_include_directories(rbe_kokkos_shake SYSTEM PRIVATE "${RBE_LAMMPS_SRC}/RIGID")
        # rbestyles precedes the static libraries, so that they supply only what it lacks.
        target_link_libraries(rbefix_rigid PRIVATE rbestyles rbe_kokkos_shake)
        set_target_properties(rbefix_rigid PROPERTIES INSTALL_RPATH $ORIGIN)
    endif()
endif()

# clang-tidy needs a compile command for each file, which a unity build lacks. This is never built.
if(RBE_TESTS)
    get_target_property(sources rbestyles SOURCES)
    add_library(rbestyles_for_lint OBJECT EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(rbestyles_for_lint PRIVATE rbe_glue)
    target_compile_definitions(rbestyles_for_lint PRIVATE $<TARGET_PROPERTY:rbestyles,COMPILE_DEFINITIONS>)
    target_compile_options(rbestyles_for_lint PRIVATE $<TARGET_PROPERTY:rbestyles,COMPILE_OPTIONS>)
    target_include_directories(rbestyles_for_lint SYSTEM PRIVATE $<TARGET_PROPERTY:rbestyles,INCLUDE_DIRECTORIES>)
endif()
