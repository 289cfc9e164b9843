# LAMMPS's test driver, built from its source tree. The reference values come from a converged
# `ewald`: to regenerate them, put `kspace_style ewald 1.0e-16` in a YAML file and run the driver
# with -u. The slab test also needs `slab 8.0`.
if(NOT EXISTS "${upstream}")
    return()
endif()
find_library(yaml_library yaml REQUIRED)
find_path(helper_directory yaml_writer.cpp PATHS "${upstream}" "${upstream}/.." NO_DEFAULT_PATH NO_CACHE REQUIRED)
add_executable(test_pair_style "${upstream}/test_pair_style.cpp" "${upstream}/test_main.cpp"
    "${upstream}/test_config_reader.cpp" "${helper_directory}/yaml_writer.cpp" "${helper_directory}/error_stats.cpp")
target_include_directories(test_pair_style PRIVATE "${helper_directory}")
set_target_properties(test_pair_style PROPERTIES COMPILE_OPTIONS "-w;-O0" EXPORT_COMPILE_COMMANDS OFF)
target_compile_definitions(test_pair_style PRIVATE TEST_INPUT_FOLDER=tests)
target_link_libraries(test_pair_style PRIVATE ${host_libraries} ${yaml_library})

foreach(name IN ITEMS rbe rbe_direct rbe_slab rbe_tri)
    add_test(NAME force_styles.${name} COMMAND test_pair_style
        "${CMAKE_CURRENT_SOURCE_DIR}/kspace-${name}.yaml" -d "${upstream}/tests"
        --gtest_filter=PairStyle.plain)
    set_tests_properties(force_styles.${name} PROPERTIES ENVIRONMENT "${plugin_path}"
        PASS_REGULAR_EXPRESSION "PASSED  . 1 test" FAIL_REGULAR_EXPRESSION "SKIPPED;FAILED")
endforeach()

# Runs the /rbe pair styles against LAMMPS's reference values for the base styles. Those contain the
# error of LAMMPS's erfc, 1.5e-7 of each pair's unscreened force, which no exact kernel reproduces to
# their epsilon of 1e-13, so epsilon is overridden. It is relative to each component of each force,
# and one component in the class2 test nearly cancels.
if(NOT RBE_KOKKOS)
    load_cache("${LAMMPS_BUILD_DIR}" READ_WITH_PREFIX host_ PKG_CG-SPICA)
    if(host_PKG_CG-SPICA)
        set(spica_names lj_spica lj_spica_coul_long)
    endif()
    # gauss/cut needs an absolute tolerance, and so is in plugin/test_stored_reference.cpp.
    foreach(name IN ITEMS born_coul_long buck_coul_long coul_long lj_charmm_coul_long
            lj_charmmfsw_coul_long lj_class2_coul_long lj_cut_coul_long lj_cut_tip4p_long
            beck born born_coul_dsf born_coul_dsf_cs born_coul_long_cs born_coul_wolf
            born_coul_wolf_cs buck buck_coul_cut buck_coul_long_cs buck_mdf cosine_squared coul_cut
            coul_cut_global coul_cut_soft coul_debye coul_dsf coul_long_cs coul_long_soft
            coul_slater_cut coul_wolf coul_wolf_cs harmonic_cut lennard_mdf lj96_cut
            lj_charmm_coul_charmm lj_charmm_coul_charmm_implicit lj_charmm_coul_long_soft
            lj_charmmfsw_coul_charmmfsw lj_class2 lj_class2_coul_cut lj_class2_coul_cut_soft
            lj_class2_coul_long_cs lj_class2_coul_long_soft lj_class2_soft lj_cubic lj_cut
            lj_cut_coul_cut lj_cut_coul_cut_soft lj_cut_coul_debye lj_cut_coul_dsf
            lj_cut_coul_long_cs lj_cut_coul_long_soft lj_cut_coul_wolf lj_cut_soft
            lj_cut_tip4p_long_soft lj_expand lj_expand_coul_long lj_gromacs lj_gromacs_coul_gromacs
            lj_mdf lj_smooth lj_smooth_linear mie_cut morse morse_smooth_linear morse_soft nm_cut
            nm_cut_coul_cut nm_cut_coul_long soft table tip4p_long tip4p_long_soft ufm wf_cut yukawa
            ${spica_names} born_gauss pedone table_linear table_spline)
        find_file(yaml_path NAMES mol-pair-${name}.yaml atomic-pair-${name}.yaml PATHS "${upstream}/tests"
            NO_DEFAULT_PATH NO_CACHE REQUIRED)
        file(READ "${yaml_path}" yaml)
        unset(yaml_path)
        string(REGEX REPLACE "\n(pair_style:|  pair) ([^ \n]+)" "\n\\1 \\2/rbe" yaml "${yaml}")
        # The soft Coulomb styles are tested in an overlay with lj/cut.
        if(yaml MATCHES "hybrid/overlay/rbe ([^ ]+)")
            string(REPLACE "overlay/rbe" "overlay" yaml "${yaml}")
            string(REPLACE " ${CMAKE_MATCH_1} " " ${CMAKE_MATCH_1}/rbe " yaml "${yaml}")
        endif()
        string(REGEX REPLACE "\nepsilon: [^\n]+" "\nepsilon: 5e-4" yaml "${yaml}")
        file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/pair-${name}.yaml" "${yaml}")
        add_test(NAME force_styles.${name} COMMAND test_pair_style pair-${name}.yaml
            -d "${upstream}/tests" --gtest_filter=PairStyle.plain:PairStyle.single:PairStyle.extract)
        set_tests_properties(force_styles.${name} PROPERTIES ENVIRONMENT "${plugin_path}"
            PASS_REGULAR_EXPRESSION "OK . PairStyle.plain" FAIL_REGULAR_EXPRESSION "FAILED")
    endforeach()
endif()

# The driver uses LAMMPS's text formatting, whose symbols depend on the host's C++ standard.
load_cache("${LAMMPS_BUILD_DIR}" READ_WITH_PREFIX host_ CMAKE_CXX_STANDARD)
if(host_CMAKE_CXX_STANDARD GREATER 17)
    set_target_properties(test_pair_style PROPERTIES CXX_STANDARD ${host_CMAKE_CXX_STANDARD})
endif()
