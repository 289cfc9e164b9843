add_library(rbe_kokkos STATIC
    constraints/shake.cpp
    bonded/terms.cpp
    context/backend.cpp context/context.cpp
    kspace/direct.cpp kspace/grid.cpp kspace/loops.cpp kspace/motion.cpp
    pair/evaluator.cpp pair/forces.cpp)
target_sources(rbe_kokkos PUBLIC FILE_SET HEADERS FILES rbe_kokkos.h)
target_link_libraries(rbe_kokkos PUBLIC rbe $<TARGET_NAME_IF_EXISTS:CUDA::cudart>)
target_compile_options(rbe_kokkos PRIVATE ${RBE_WARNINGS})
rbe_compile_with_kokkos(rbe_kokkos)

add_executable(kokkos_bench ../bench/kokkos/kokkos_bench.cpp)
target_link_libraries(kokkos_bench PRIVATE synthetic rbe_kokkos Kokkos::kokkos)
target_compile_options(kokkos_bench PRIVATE ${RBE_WARNINGS})
rbe_compile_with_kokkos(kokkos_bench)
if(NOT RBE_TESTS AND NOT RBE_KOKKOS_KERNELS)
    set_target_properties(kokkos_bench PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
