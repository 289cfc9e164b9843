# Fails if a directory of src/ includes a header from a directory outside its allowed dependencies,
# which docs/code_map.md shows. Usage: cmake -DSOURCE=path/to/src -P check_layers.cmake
cmake_minimum_required(VERSION 3.20)

set(base_dependencies "")
set(ewald_dependencies base)
set(exchange_dependencies base ewald)
set(model_dependencies base ewald exchange)
set(sampling_dependencies base ewald exchange model)
set(kspace_dependencies base ewald exchange model sampling)
# Any other directory, such as pair/, may depend only on base/.

file(GLOB_RECURSE files RELATIVE "${SOURCE}" "${SOURCE}/*/*.[ch]")
if(NOT files)
    message(FATAL_ERROR "No sources under '${SOURCE}'")
endif()
foreach(file IN LISTS files)
    string(REGEX MATCH "^[^/]+" directory "${file}")
    if(NOT DEFINED ${directory}_dependencies)
        set(${directory}_dependencies base)
    endif()
    file(STRINGS "${SOURCE}/${file}" includes REGEX "^#include \".*/")
    foreach(line IN LISTS includes)
        string(REGEX REPLACE "^#include \"([^/]+)/.*" "\\1" dependency "${line}")
        if(NOT dependency STREQUAL directory AND NOT dependency IN_LIST ${directory}_dependencies)
            message(SEND_ERROR "${file} must not depend on ${dependency}/: ${line}")
        endif()
    endforeach()
endforeach()
