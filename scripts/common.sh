# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the repository's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 2
build=${WARPTRACE_BUILD_DIR:-build}

say() { printf '\n== %s\n' "$*"; }

fail() {
    printf '%s: %s\n' "$0" "$*" >&2
    exit 2
}

has() { command -v "$1" >/dev/null; }

# Prints the path of nvcc, or fails if there is no CUDA toolkit.
find_nvcc() {
    local candidate
    for candidate in "${CUDAToolkit_ROOT:-/nonexistent}/bin/nvcc" nvcc /usr/local/cuda/bin/nvcc; do
        if command -v "$candidate"; then return; fi
    done
    return 1
}

# The arguments go to CMake's configure step.
build_project() {
    say "Building in $build/"
    cmake -S . -B "$build" "$@"
    cmake --build "$build" --parallel "$(nproc)"
}
