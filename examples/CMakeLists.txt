# Builds the C example against an installed library:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=/where/it/is && cmake --build build
cmake_minimum_required(VERSION 4.4)
project(madelung LANGUAGES C)
find_package(rbe REQUIRED)
add_executable(madelung madelung.c)
target_link_libraries(madelung PRIVATE rbe::rbe)
