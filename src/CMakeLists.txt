add_library(rbe STATIC
    base/box.c base/buffer.c base/device.c base/isa.c base/prolate.c base/status.c base/timers.c base/waters.c
    ewald/boundary.c ewald/kvectors.c ewald/splitting.c ewald/terms.c ewald/window.c
    exchange/message.c exchange/ranks.c exchange/remap.c
    model/accuracy.c model/aliasing.c model/charges.c model/cost.c model/erfc_error.c
    model/grid_choice.c model/neighbor_stats.c model/noise.c model/residual.c model/rounding.c
    model/splitting_choice.c model/vacuum.c
    sampling/batch_lists.c sampling/metropolis.c sampling/rotation.c sampling/sampler.c
    sampling/systematic.c
    kspace/cached_sums.c kspace/check.c kspace/errors.c kspace/groups.c kspace/options.c
    kspace/plan.c kspace/potentials.c kspace/real_space_check.c kspace/replanning.c kspace/solver.c
    kspace/step.c kspace/structure_factors.c kspace/summation.c kspace/simd/backends.c
    pair/arguments.c pair/bit_indices.c pair/clusters.c pair/curves.c pair/histogram.c
    pair/images.c pair/merging.c pair/pair.c pair/point_sums.c
    pair/potential_info.c pair/precision.c pair/screening.c pair/source_bins.c pair/tables.c
    bonded/bonded.c bonded/styles.c
    constraints/shake.c
    tuning/cutoff_choice.c tuning/cutoff_search.c)
add_library(rbe::rbe ALIAS rbe)
target_sources(rbe PUBLIC FILE_SET HEADERS FILES rbe.h rbe_mpi.h rbe_pair.h)
target_compile_options(rbe PRIVATE ${RBE_C_WARNINGS} -fno-math-errno)
target_link_libraries(rbe PUBLIC m)

set(RBE_ISAS baseline)
set(RBE_baseline_FLAGS -DRBE_VECTOR_BYTES=16)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_definitions(rbe PRIVATE RBE_HAVE_X86_KERNELS)
    list(APPEND RBE_ISAS avx2 avx512)
    set(RBE_avx2_FLAGS -DRBE_VECTOR_BYTES=32 -mavx2 -mfma -mtune=haswell)
    set(RBE_avx512_FLAGS -DRBE_VECTOR_BYTES=64 -mavx512f -mavx512vl -mavx512dq -mfma
        -mtune=skylake-avx512 -mprefer-vector-width=512)
    if(RBE_EMULATE_AVX512)
        target_compile_definitions(rbe PRIVATE RBE_EMULATE_AVX512)
        set(RBE_avx512_FLAGS -DRBE_VECTOR_BYTES=64 -Wno-psabi)
    endif()
endif()

# The tests build kernels too.
foreach(name IN ITEMS RBE_ISAS RBE_baseline_FLAGS RBE_avx2_FLAGS RBE_avx512_FLAGS)
    set(${name} "${${name}}" PARENT_SCOPE)
endforeach()

# Compiles one source for every instruction set and both precisions. Each object defines the kernel
# table RBE_KERNELS, which expands to rbe_<module>_<isa>_<real>. Only these objects get target
# flags, so the library runs on any processor of the architecture.
function(rbe_add_kernels_to target module source)
    cmake_parse_arguments(PARSE_ARGV 3 kernels DOUBLE_ONLY "" "")
    set(reals float double)
    if(kernels_DOUBLE_ONLY)
        set(reals double)
    endif()
    foreach(isa IN LISTS RBE_ISAS)
        foreach(real IN LISTS reals)
            set(name rbe_${module}_${isa}_${real})
            add_library(${name} OBJECT ${source})
            target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
            target_compile_definitions(${name} PRIVATE RBE_REAL=${real} RBE_KERNELS=${name})
            target_compile_options(${name} PRIVATE
                ${RBE_C_WARNINGS} -fno-math-errno -ffp-contract=fast ${RBE_${isa}_FLAGS}
                ${kernels_UNPARSED_ARGUMENTS})
            target_sources(${target} PRIVATE $<TARGET_OBJECTS:${name}>)
        endforeach()
    endforeach()
endfunction()

function(rbe_add_kernels module source)
    rbe_add_kernels_to(rbe ${module} ${source} ${ARGN})
endfunction()

rbe_add_kernels(kspace kspace/simd/kernels.c)
# These kernels use explicit FMAs, so that forces round identically with and without energies.
rbe_add_kernels(pair pair/simd/kernels.c -ffp-contract=off)
rbe_add_kernels(point pair/simd/point_kernel.c DOUBLE_ONLY)
rbe_add_kernels(shake constraints/kernels.c DOUBLE_ONLY)
rbe_add_kernels(bonded bonded/simd/kernels.c)
