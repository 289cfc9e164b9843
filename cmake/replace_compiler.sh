#!/bin/sh
# A CMake compiler launcher that runs another compiler with the same arguments.
# Usage: replace_compiler.sh COMPILER REPLACED_COMPILER ARGUMENT...
compiler=$1
shift 2
exec "$compiler" "$@"
