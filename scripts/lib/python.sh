# shellcheck shell=bash
# The Python packages of the benchmarks, the validation and the linters, in one environment.

python_tools=${cache:?}/python/bin

# Usage: install_python_packages ENVIRONMENT PACKAGE...
install_python_packages() {
    local environment=$1
    shift
    [ "$(cat "$environment/bin/complete" 2>/dev/null)" != "$*" ] || return 0
    install_packages python3-venv
    /usr/bin/python3 -m venv "$environment"
    with_progress "Installing Python packages" "$cache/logs/pip.log" "$environment/bin/pip" install "$@" &&
        echo "$*" >"$environment/bin/complete"
}

install_python_tools() {
    install_python_packages "${python_tools%/bin}" \
        matplotlib==3.11.2 mypy==2.5.0 numpy==2.4.6 ruff==0.17.9
}
