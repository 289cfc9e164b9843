# Install rules for `cmake --install`, `cpack` and `pip install`.
function(rbe_install_examples destination)
    install(DIRECTORY examples potentials DESTINATION ${destination} PATTERN "log.*" EXCLUDE PATTERN build EXCLUDE)
endfunction()

if(SKBUILD)
    # A wheel contains only the plugin and the examples, inside the Python package.
    rbe_install_examples(lammps_rbe/data)
    install(TARGETS ${RBE_MODULES} LIBRARY DESTINATION lammps_rbe)
    return()
endif()
include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/rbe)
install(TARGETS rbe EXPORT rbe FILE_SET HEADERS)
install(EXPORT rbe NAMESPACE rbe:: FILE rbeConfig.cmake DESTINATION ${package_directory})
write_basic_package_version_file(rbeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/rbeConfigVersion.cmake DESTINATION ${package_directory})

rbe_install_examples(${CMAKE_INSTALL_DATADIR}/lammps-rbe)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_PACKAGE_FILE_NAME ${PROJECT_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
if(TARGET rbeplugin)
    set(plugin_directory ${CMAKE_INSTALL_LIBDIR}/lammps/plugins)
    install(TARGETS ${RBE_MODULES} LIBRARY DESTINATION ${plugin_directory})
    install(CODE "set(plugin_directory [==[${plugin_directory}]==])")
    install(SCRIPT cmake/announce.cmake)
    # The plugin loads into this LAMMPS only.
    string(APPEND CPACK_PACKAGE_FILE_NAME -lammps${RBE_LAMMPS_VERSION})
endif()
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
    set(CPACK_GENERATOR TGZ)
    include(CPack)
endif()
