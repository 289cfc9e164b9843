/* Macros for all modules, in C, C++ and CUDA. */
#ifndef RBE_BASE_MACROS_H
#define RBE_BASE_MACROS_H

static constexpr double RBE_PI = 3.14159265358979323846;

/* Unrolls the next loop, whose trip count is constant after inlining. */
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define RBE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define RBE_UNROLL
#else
#define RBE_UNROLL _Pragma("GCC unroll 24")
#endif

#endif
