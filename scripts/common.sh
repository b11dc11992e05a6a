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

# Sets $nvcc and $warptrace, which WARPTRACE may name. Without a GPU it exits with 77, which CTest shows as skipped.
need_gpu() {
    warptrace=${WARPTRACE:-$build/bin/warptrace}
    # shellcheck disable=SC2034 # for the caller
    nvcc=$(find_nvcc) && "$warptrace" doctor >/dev/null && return
    echo "skipped: this needs nvcc and a GPU that warptrace can record ('$warptrace doctor' says more)"
    exit 77
}
