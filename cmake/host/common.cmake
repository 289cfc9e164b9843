# Messages and LAMMPS invocation, for the configure step and the post-build check.

# scripts/install prints the lines with this prefix, and hides the rest of CMake's output.
function(rbe_print_status)
    string(CONCAT text ${ARGV})
    message(STATUS "rbe: ${text}")
endfunction()

# Aborts the build. scripts/install prints RBE_STOP_FILE, since CMake wraps the text and adds a
# trace.
function(rbe_fatal_error)
    set(text "")
    math(EXPR last "${ARGC} - 1") # by index, since ARGV would lose a quoted line's semicolons
    foreach(part RANGE ${last})
        string(APPEND text "${ARGV${part}}")
    endforeach()
    file(WRITE "${RBE_STOP_FILE}" "${text}\n")
    message(FATAL_ERROR "${text}")
endfunction()

# Runs LAMMPS_EXECUTABLE in `directory`, and sets `output` to its stdout and stderr.
function(rbe_run_lammps output directory)
    if(SKBUILD)
        # With these, pip hides the environment's packages from PyPI's lmp, a Python script.
        unset(ENV{PYTHONPATH})
        unset(ENV{PYTHONNOUSERSITE})
    endif()
    execute_process(COMMAND "${LAMMPS_EXECUTABLE}" -log none -nocite ${ARGN}
        WORKING_DIRECTORY "${directory}" INPUT_FILE /dev/null TIMEOUT 120
        OUTPUT_VARIABLE text ERROR_VARIABLE text RESULT_VARIABLE status)
    if(NOT status MATCHES "^[0-9]+$")
        string(APPEND text "\nERROR: ${status}") # a signal, a timeout, or a failed start
    endif()
    set(${output} "${text}" PARENT_SCOPE)
endfunction()

# Sets `line` to the line of `output` that best describes the error.
function(rbe_find_error_line line output)
    foreach(pattern IN ITEMS "was not loaded|Open of file" "ERROR|[Ee]rror" "[a-z]")
        if(output MATCHES "[^\n]*(${pattern})[^\n]*")
            string(STRIP "${CMAKE_MATCH_0}" text)
            set(${line} "\"${text}\"" PARENT_SCOPE)
            return()
        endif()
    endforeach()
    set(${line} nothing PARENT_SCOPE)
endfunction()
