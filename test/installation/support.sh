# What the installation tests share. For sourcing; it leaves the script in an empty folder outside the checkout.
set -eu
root=$(CDPATH='' cd -- "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
started=
trap 'kill $started 2>/dev/null || true; rm -rf "$scratch"' EXIT
cd "$scratch"
export REBAR_COLOR=none

# `succeeds WHAT COMMAND...` and `fails WHAT COMMAND...` keep the output for `printed` and `omitted`.
succeeds() {
    echo "- $1"
    shift
    "$@" >"$scratch/output" 2>&1 || refute "it ended with status $?"
}

fails() {
    echo "- $1"
    shift
    ! "$@" >"$scratch/output" 2>&1 || refute "it ended with status 0"
}

printed() {
    for pattern; do
        grep -q -e "$pattern" "$scratch/output" || refute "it did not print: $pattern"
    done
}

omitted() {
    ! grep -q -e "$1" "$scratch/output" || refute "it printed: $1"
}

refute() {
    cat "$scratch/output"
    echo "FAILED: $1"
    exit 1
}

# From here on, these tools fail.
block() {
    mkdir "$scratch/blocked"
    for tool; do
        printf '#!/bin/sh\necho "%s was called"; exit 1\n' "$tool" >"$scratch/blocked/$tool"
        chmod +x "$scratch/blocked/$tool"
    done
    PATH=$scratch/blocked:$PATH
}

# Tries a command once a second until it succeeds, for up to a minute.
eventually() {
    for _ in $(seq 60); do
        ! "$@" >/dev/null 2>&1 || return 0
        sleep 1
    done
    "$@"
}
