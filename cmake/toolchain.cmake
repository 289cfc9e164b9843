# The compilers and the language standards.
set(RBE_GCC_VERSION 16)

# Call it before project(). Many systems have this GCC only under a versioned name.
macro(rbe_prefer_versioned_gcc)
    if(NOT CMAKE_C_COMPILER AND NOT CMAKE_CXX_COMPILER AND NOT CMAKE_TOOLCHAIN_FILE
            AND NOT DEFINED ENV{CC} AND NOT DEFINED ENV{CXX})
        find_program(versioned_gcc gcc-${RBE_GCC_VERSION} NO_CACHE)
        find_program(versioned_gxx g++-${RBE_GCC_VERSION} NO_CACHE)
        if(versioned_gcc AND versioned_gxx)
            set(CMAKE_C_COMPILER "${versioned_gcc}")
            set(CMAKE_CXX_COMPILER "${versioned_gxx}")
        endif()
    endif()
endmacro()

function(rbe_require_gcc)
    foreach(language IN ITEMS C CXX)
        set(compiler CMAKE_${language}_COMPILER)
        if(NOT ${compiler}_ID STREQUAL GNU OR ${compiler}_VERSION VERSION_LESS RBE_GCC_VERSION)
            rbe_fatal_error("Random Batch Ewald needs GCC ${RBE_GCC_VERSION} or later, but ${${compiler}} "
                "is ${${compiler}_ID} ${${compiler}_VERSION}: name that GCC in CC and CXX.")
        endif()
    endforeach()
endfunction()

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
