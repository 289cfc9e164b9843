# shellcheck shell=bash
# Compiles each file that includes Kokkos for an H100, without a GPU: nvcc comes from NVIDIA's Python
# packages, and Kokkos's headers from Debian's unstable suite. The objects cannot be linked, since
# that Kokkos's library has no CUDA.

cuda_kokkos=${cache:?}/cuda-kokkos
cuda_tools=$cache/cuda-tools

# The package is configured for OpenMP, but holds every back end's headers.
unpack_kokkos_for_cuda() {
    local download_directory=$cuda_kokkos.download
    rm -rf "$download_directory"
    mkdir -p "$download_directory"
    (cd "$download_directory" && suite_apt unstable download libkokkos-dev && dpkg -x ./*.deb .) || return
    (
        cd "$download_directory/usr/include/kokkos" || exit
        sed -i -E '/define KOKKOS_ENABLE_OPENMP$/d
            s,/\* #undef (KOKKOS_ENABLE_(SERIAL|CUDA)|KOKKOS_ARCH_HOPPER(90)?|DESUL_ATOMICS_ENABLE_CUDA) \*/,#define \1,' \
            KokkosCore_config.h desul/atomics/Config.hpp
        sed -i -E 's/(.*)_OPENMP(.*)/\1_SERIAL\2\n\1_CUDA\2/' KokkosCore_Config_{Declare,Fwd}Backend.hpp
        echo '#include <setup/Kokkos_Setup_Cuda.hpp>' >KokkosCore_Config_SetupBackend.hpp
    ) && mv "$download_directory/usr/include/kokkos" "$cuda_kokkos" && rm -rf "$download_directory"
}

# Fails if the packages are unavailable, since Debian unstable changes often.
download_cuda_tools() {
    [ "$(distribution)" = Debian ] || return
    install_packages g++-12 debian-archive-keyring || return
    install_python_packages "$cuda_tools" nvidia-{cuda-nvcc,cuda-crt,nvvm}==13.5.79 \
        nvidia-cuda-{runtime,cuobjdump,nvdisasm}==13.5.76 nvidia-cuda-cccl==13.3.5.0.6 || return
    download_unstable_lammps || return
    [ -d "$cuda_kokkos" ] ||
        with_progress "Downloading Kokkos's headers" "$cache/logs/cuda-kokkos.log" unpack_kokkos_for_cuda
}

# Writes ptxas's report for each source file. Usage: compile_for_cuda OUTPUT_DIRECTORY
compile_for_cuda() {
    local output_directory=$1 nvcc=("$cuda_tools"/lib/*/site-packages/nvidia/cu13/bin/nvcc)
    rm -rf "$output_directory"
    mkdir -p "$output_directory"
    # shellcheck disable=SC2016 # The inner shell expands its own arguments.
    printf '%s\0' "${repo:?}"/kokkos/*/*.cpp "$repo"/plugin/*/kokkos_*.cpp |
        xargs -0 -P "${jobs:?}" -I SOURCE bash -c \
            'output=$1/$(basename "$2" .cpp); source=$2; shift 2
            "$@" -c "$source" -o "$output.o" >"$output.report" 2>&1 || { cat "$output.report"; exit 1; }' \
            bash "$output_directory" SOURCE "${nvcc[0]}" -ccbin g++-12 -x cu -std=c++20 -arch=sm_90 -extended-lambda \
            -Werror cross-execution-space-call -Xptxas -v -I{"$repo"/{src,kokkos,plugin},"$cuda_kokkos"} \
            -I"${unstable_lammps_source:?}"/src{,/KOKKOS,/RIGID,/STUBS} \
            -DLMP_KOKKOS{,_SINGLE_DOUBLE,_LAYOUT_LEGACY}
}

# Prints each kernel's registers and spills, and fails if a hot kernel spills. Hot kernels are those of a
# regular single-precision step with a compile-time window width or
# potential. Usage: report_kernels REPORT_DIRECTORY
report_kernels() {
    cat "$1"/*.report | c++filt | awk '
        /Compiling entry function/ {
            name = $0
            gsub(/\(anonymous namespace\)::|rbe::device::(pair::|bonded::)?|\(rbe::device::pair::Tallies\)/, "", name)
            if (name !~ /Parallel(For|Reduce|Scan)<(Kokkos::Impl::CombinedFunctorReducer<)?[A-Z]/) name = ""
            sub(/.*Impl::Parallel(For|Reduce|Scan)<(Kokkos::Impl::CombinedFunctorReducer<)?/, "", name)
            sub(/, Kokkos::.*/, "", name)
        }
        /bytes stack frame/ { stack = $1; spilled = $5 }
        /Used [0-9]+ registers/ && name != "" && name !~ /^Kokkos::/ {
            if ($5 >= registers[name]) registers[name] = $5
            if (stack >= stacks[name]) stacks[name] = stack
            if (spilled >= spills[name]) spills[name] = spilled
        }
        END {
            format = "%-48s %9s %6s %7s  %s\n"
            printf format, "Kernel", "Registers", "Stack", "Spilled", ""
            fflush()
            for (name in registers) {
                hot = name ~ /<float/ && name !~ /<float, (0|-1)/ || name ~ /^(SpreadChunks|SelectEntries|ComputeBinOffsets|ReduceLoop<step_loop>)/
                hot_kernel_count += hot
                failure_count += hot && spills[name] > 0
                printf format, name, registers[name], stacks[name], spills[name], hot ? "hot" : "" | "sort"
            }
            close("sort")
            if (hot_kernel_count < 20) print "error: the reports name only " hot_kernel_count " hot kernels"
            if (failure_count) print "error: " failure_count " hot kernels spill registers"
            exit failure_count || hot_kernel_count < 20
        }'
}

# Usage: report_pair_loops OBJECT_DIRECTORY
report_pair_loops() {
    local programs=("$cuda_tools"/lib/*/site-packages/nvidia/cu13/bin)
    PATH=${programs[0]}:$PATH cuobjdump -sass "$1/forces.o" | c++filt |
        "$cuda_tools/bin/python" "$repo/bench/kokkos/count_instructions.py"
}
