# For -DCMAKE_PROJECT_lammps_INCLUDE. Parsing these headers is over half of LAMMPS's build time.
function(rbe_precompile_host_headers)
    set(headers <algorithm <cmath <cstring <functional <map <memory <set <string <unordered_map <vector)
    list(TRANSFORM headers APPEND "$<ANGLE-R>")
    target_precompile_headers(lammps PRIVATE
        "$<$<COMPILE_LANGUAGE:CXX>:${headers};${LAMMPS_SOURCE_DIR}/pointers.h>")
endfunction()
cmake_language(DEFER CALL rbe_precompile_host_headers)
