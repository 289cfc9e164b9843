# A release is named as `lmp -h` names it: "4 Feb 2025", "22 Jul 2025 - Update 4" or
# "22 Jul 2025 - Development".

set(RBE_DATE_PATTERN "([0-9]+) ([A-Z][a-z][a-z])[a-z]* ([0-9]+)")

# "4 Feb 2025" becomes 20250204, as lammps_version() gives it.
function(rbe_get_release_number number release)
    string(REGEX MATCH "${RBE_DATE_PATTERN}" date "${release}")
    string(FIND "JanFebMarAprMayJunJulAugSepOctNovDec" "${CMAKE_MATCH_2}" month)
    math(EXPR value "${CMAKE_MATCH_3} * 10000 + (${month} / 3 + 1) * 100 + ${CMAKE_MATCH_1}")
    set(${number} ${value} PARENT_SCOPE)
endfunction()

# The tag in LAMMPS's repository. It is empty for a build between two releases.
function(rbe_get_release_tag tag release)
    set(${tag} "" PARENT_SCOPE)
    if(release MATCHES "^${RBE_DATE_PATTERN}( - Update ([0-9]+))?$")
        set(date ${CMAKE_MATCH_1}${CMAKE_MATCH_2}${CMAKE_MATCH_3})
        if(CMAKE_MATCH_5)
            set(${tag} stable_${date}_update${CMAKE_MATCH_5} PARENT_SCOPE)
        else()
            set(${tag} patch_${date} PARENT_SCOPE)
        endif()
    endif()
endfunction()

# The release of the source in a src directory, or an empty string.
function(rbe_get_source_release release src)
    set(found "")
    if(EXISTS "${src}/version.h" AND EXISTS "${src}/lammps.h")
        file(READ "${src}/version.h" text)
        if(text MATCHES "#define +LAMMPS_VERSION +\"(${RBE_DATE_PATTERN})\"")
            set(found "${CMAKE_MATCH_1}")
            if(text MATCHES "(^|\n)#define +LAMMPS_UPDATE +\"([^\"]+)\"")
                string(APPEND found " - ${CMAKE_MATCH_2}")
            endif()
        endif()
    endif()
    set(${release} "${found}" PARENT_SCOPE)
endfunction()

# Installed headers contain no version, so this reads the CMake package that is installed with
# them. Its version is 20250204, or from 2025 on 2025.7.22.4, where the last part is the update.
function(rbe_match_package_release result version_file release)
    file(STRINGS "${version_file}" line REGEX "^set[(]PACKAGE_VERSION \"" LIMIT_COUNT 1)
    rbe_get_release_number(expected "${release}")
    set(number 0)
    if(line MATCHES "\"([0-9]+)[.]([0-9]+)[.]([0-9]+)[.]?([0-9]*)\"")
        math(EXPR number "${CMAKE_MATCH_1} * 10000 + ${CMAKE_MATCH_2} * 100 + ${CMAKE_MATCH_3}")
        set(update "0${CMAKE_MATCH_4}")
        if(release MATCHES "Update ([0-9]+)$")
            if(NOT update EQUAL CMAKE_MATCH_1)
                set(number 0)
            endif()
        elseif(NOT release MATCHES " - " AND NOT update EQUAL 0)
            set(number 0)
        endif()
    elseif(line MATCHES "\"([0-9]+)\"")
        set(number ${CMAKE_MATCH_1})
    endif()
    string(COMPARE EQUAL ${number} ${expected} same)
    set(${result} ${same} PARENT_SCOPE)
endfunction()
