# shellcheck shell=bash
# What the tests that need a GPU share. They need no more than a toolkit and an installed warptrace, which WARPTRACE names.
# shellcheck source=tests/support/expect.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/expect.sh"
need_gpu

# count NAME PREDICATE [OPTIONS]: the matching threads in NAME's trace.
count() { "$warptrace" query "$scratch/$1.wtrace" "${@:2}" --count; }

# finding_kinds TRACE...: the kinds of the errors and warnings.
finding_kinds() { "$warptrace" report "$@" | sed -nE 's/^(error|warning)\[([a-z-]+)\].*/\2/p' | xargs; }

# The kinds of NAME's errors and warnings.
kinds() { finding_kinds "$scratch/$1.wtrace"; }

# await WHAT COMMAND...
await() {
    local deadline=$((SECONDS + 50))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { expect "$1" "in time" "never" && return; }
        sleep 0.2
    done
}
