# Compiles the styles into LAMMPS, which then needs no PLUGIN package. Configure LAMMPS with
#     -DCMAKE_PROJECT_lammps_INCLUDE=/path/to/this/file
# CMake reads it right after LAMMPS's project(), before LAMMPS has defined any target.
if(CMAKE_VERSION VERSION_LESS 4.4)
    message(FATAL_ERROR "Random Batch Ewald needs CMake 4.4: configure with a newer one.")
endif()
if(NOT PKG_KSPACE)
    message(FATAL_ERROR "Random Batch Ewald needs the KSPACE package: add -DPKG_KSPACE=on.")
endif()
enable_language(C)

# The include directories, definitions and options of LAMMPS's own sources.
add_library(lammps_headers INTERFACE)
target_include_directories(lammps_headers SYSTEM INTERFACE $<TARGET_PROPERTY:lammps,INCLUDE_DIRECTORIES>)
target_compile_definitions(lammps_headers INTERFACE $<TARGET_PROPERTY:lammps,COMPILE_DEFINITIONS>)
target_compile_options(lammps_headers INTERFACE $<TARGET_PROPERTY:lammps,COMPILE_OPTIONS>)

set(RBE_BUILT_IN ON)
set(RBE_WITH_LAMMPS_SOURCE ON)
get_filename_component(RBE_ROOT "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
add_subdirectory("${RBE_ROOT}" lammps-rbe EXCLUDE_FROM_ALL)

# add_rbe_styles.h explains why it is listed as a minimize style.
set_property(GLOBAL APPEND PROPERTY MINIMIZE "${RBE_ROOT}/plugin/host/versions/add_rbe_styles.h")
function(rbe_add_to_lammps_target)
    target_sources(lammps PRIVATE $<TARGET_OBJECTS:rbe_built_in>)
    target_link_libraries(lammps PRIVATE rbe)
    target_include_directories(lammps PRIVATE "${RBE_ROOT}/plugin/host/versions")
    set_property(SOURCE "${LAMMPS_SOURCE_DIR}/update.cpp" APPEND PROPERTY COMPILE_DEFINITIONS RBE_IN_UPDATE)
    file(GLOB style_lists "${CMAKE_BINARY_DIR}/styles/style_minimize.*")
    foreach(style_list IN LISTS style_lists)
        file(STRINGS "${style_list}" include_line REGEX "add_rbe_styles[.]h")
        if(include_line)
            return()
        endif()
    endforeach()
    message(FATAL_ERROR "Random Batch Ewald cannot add its styles to this LAMMPS version: build it as a plugin.")
endfunction()
cmake_language(DEFER CALL rbe_add_to_lammps_target)
