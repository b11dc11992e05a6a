# shellcheck shell=bash
# What the tests that are shell scripts share: $scratch, which WARPTRACE_KEEP may name, and expectations.
set -uo pipefail
# shellcheck source=scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"
scratch=${WARPTRACE_KEEP:-$(mktemp -d)}
[[ ${WARPTRACE_KEEP:-} ]] || trap 'rm -rf "$scratch"' EXIT

# expect WHAT EXPECTED ACTUAL
expect() {
    if [[ $2 == "$3" ]]; then
        echo "ok: $1"
    else
        echo "FAILED: $1: expected '$2', got '$3'" | tee -a "$scratch/failures"
    fi
}

# holds FILE TEXT
holds() { expect "${1#"$scratch"/} has $2" yes "$(grep -qF -- "$2" "$1" && echo yes)"; }

# Waits for the checks in the background, and fails if any did.
finish() {
    wait
    [[ ! -e $scratch/failures ]]
}
