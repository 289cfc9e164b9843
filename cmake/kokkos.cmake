# Defines the target Kokkos::kokkos and the function rbe_compile_with_kokkos().

set(Kokkos_LAUNCH_COMPILER OFF) # It would send every C++ file to nvcc.
find_package(Kokkos REQUIRED)

# Debian 12 and Ubuntu have Kokkos only inside Trilinos, whose target lacks the header directory.
find_path(trilinos_headers Kokkos_Core.hpp PATHS ${Kokkos_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE)
if(trilinos_headers)
    set_property(TARGET Kokkos::kokkos APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${trilinos_headers})
endif()

# The default execution space, as LAMMPS's library interface names it.
foreach(api IN ITEMS serial openmp cuda hip sycl)
    string(TOUPPER ${api} device)
    if(device IN_LIST Kokkos_DEVICES)
        set(RBE_KOKKOS_API ${api})
    endif()
endforeach()

function(rbe_validate_nvcc_host_compiler result compiler)
    execute_process(COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -ccbin "${compiler}" -std=c++20 -E -x cu /dev/null
        OUTPUT_QUIET ERROR_QUIET RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
        set(${result} FALSE PARENT_SCOPE)
    endif()
endfunction()

# Sets RBE_NVCC_HOST_COMPILER to the first compiler that nvcc accepts, starting with LAMMPS's.
function(rbe_find_nvcc_host_compiler)
    set(names $ENV{CUDAHOSTCXX} $ENV{NVCC_WRAPPER_DEFAULT_COMPILER})
    if(NOT Kokkos_CXX_COMPILER MATCHES "nvcc_wrapper$")
        list(APPEND names "${Kokkos_CXX_COMPILER}")
    endif()
    foreach(version IN ITEMS ${RBE_LAMMPS_GCC_VERSION} 16 15 14 13 12 11)
        list(APPEND names g++-${version})
    endforeach()
    find_program(RBE_NVCC_HOST_COMPILER NAMES ${names} g++ /usr/bin/g++ VALIDATOR rbe_validate_nvcc_host_compiler
        DOC "The host compiler that nvcc uses")
    if(NOT RBE_NVCC_HOST_COMPILER)
        rbe_fatal_error("${CUDAToolkit_NVCC_EXECUTABLE} accepts no g++ on PATH: name the host compiler of "
            "LAMMPS's build with -DRBE_NVCC_HOST_COMPILER=/path/to/g++.")
    endif()
endfunction()

# GCC 16 compiles for the host back ends. A GPU back end needs the compiler that built Kokkos.
set(RBE_DEVICE_LAUNCHER "")
if(RBE_KOKKOS_API MATCHES "cuda|hip|sycl")
    set(environment "")
    if(Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
        find_package(CUDAToolkit REQUIRED)
        cmake_path(GET Kokkos_CXX_COMPILER PARENT_PATH compiler_directory)
        find_program(RBE_DEVICE_COMPILER nvcc_wrapper
            HINTS "${compiler_directory}" "${RBE_LAMMPS_SRC}/../lib/kokkos/bin" "${Kokkos_DIR}/../../../bin")
        rbe_find_nvcc_host_compiler()
        set(environment "NVCC_WRAPPER_DEFAULT_COMPILER=${RBE_NVCC_HOST_COMPILER}"
            "CUDA_ROOT=${CUDAToolkit_BIN_DIR}/..")
        rbe_print_status("nvcc's host compiler is ${RBE_NVCC_HOST_COMPILER}")
    else()
        find_program(RBE_DEVICE_COMPILER "${Kokkos_CXX_COMPILER}")
    endif()
    if(NOT RBE_DEVICE_COMPILER)
        rbe_fatal_error("The compiler for the Kokkos in ${Kokkos_DIR} was not found: name it, or that "
            "Kokkos's nvcc_wrapper, with -DRBE_DEVICE_COMPILER=/path/to/compiler.")
    endif()
    rbe_print_status("the device kernels are compiled by ${RBE_DEVICE_COMPILER}")
    set(RBE_DEVICE_LAUNCHER "${CMAKE_COMMAND}" -E env ${environment}
        "${CMAKE_CURRENT_LIST_DIR}/replace_compiler.sh" "${RBE_DEVICE_COMPILER}")
endif()

# For a target whose C++ sources include Kokkos. It gets Kokkos's headers and flags but not its
# library, since a plugin must use LAMMPS's copy.
function(rbe_compile_with_kokkos target)
    target_include_directories(${target} SYSTEM PRIVATE $<TARGET_PROPERTY:Kokkos::kokkos,INTERFACE_INCLUDE_DIRECTORIES>)
    target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:Kokkos::kokkos,INTERFACE_COMPILE_DEFINITIONS>)
    target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:Kokkos::kokkos,INTERFACE_COMPILE_OPTIONS>)
    # Kokkos keeps state in inline variables, which must merge with LAMMPS's.
    set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_VISIBILITY_PRESET default)
    if(RBE_DEVICE_LAUNCHER)
        set_target_properties(${target} PROPERTIES
            CXX_COMPILER_LAUNCHER "${RBE_DEVICE_LAUNCHER}" CXX_LINKER_LAUNCHER "${RBE_DEVICE_LAUNCHER}")
    endif()
endfunction()
