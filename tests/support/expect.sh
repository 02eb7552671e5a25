# shellcheck shell=bash
# Sourced by the tests that are shell scripts: a scratch folder to work in, and one assertion.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect WHAT EXPECTED ACTUAL
expect() {
    if [[ $2 != "$3" ]]; then
        echo "FAILED: $1: expected '$2', got '$3'"
        exit 1
    fi
    echo "ok: $1"
}
