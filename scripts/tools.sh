# Finds the tools that Beamtalk needs, and its own built code. For sourcing, with $root set to Beamtalk's folder.

OLDEST_OTP=25
OLDEST_REBAR3_MINOR=19
OLDEST_RUST_MINOR=95

fail() {
    echo "beamtalk: $1" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null 2>&1
}

# The Y of the first X.Y.Z that the command prints.
minor_version() {
    "$@" </dev/null 2>/dev/null | sed -n '1s/^[^0-9]*[0-9]*\.\([0-9]*\)\..*/\1/p'
}

system_name() {
    uname -s -m | tr 'A-Z ' 'a-z-'
}

require_erlang() {
    has erl || fail "Erlang is not installed. Run scripts/setup, or install OTP $OLDEST_OTP or later."
    otp=$(erl -noinput -boot no_dot_erlang -eval 'io:put_chars(erlang:system_info(otp_release)), halt().')
    [ "$otp" -ge $OLDEST_OTP ] 2>/dev/null || fail "Erlang/OTP $otp is too old. Install OTP $OLDEST_OTP or later."
}

require_rebar3() {
    has rebar3 || fail "rebar3 is not installed. Run scripts/setup, or install rebar3 3.$OLDEST_REBAR3_MINOR or later."
    minor=$(minor_version rebar3 version)
    [ -n "$minor" ] || fail "rebar3 does not start on this Erlang. Install a rebar3 that was built for it."
    [ "$minor" -ge $OLDEST_REBAR3_MINOR ] || fail "rebar3 3.$minor is too old. Install 3.$OLDEST_REBAR3_MINOR or later."
}

require_cargo() {
    has cargo || fail "cargo is not installed. Install Rust 1.$OLDEST_RUST_MINOR or later, for example with rustup."
    minor=$(minor_version cargo --version)
    [ -n "$minor" ] || fail "cargo does not start. Try 'cargo --version' to see why."
    [ "$minor" -ge $OLDEST_RUST_MINOR ] || fail "Rust 1.$minor is too old. Install 1.$OLDEST_RUST_MINOR or later."
}

# Whether the file holds what `erl -version` printed for the OTP release that is now on the PATH. Beams that were built
# on one release may not load on another. This starts no VM.
is_for_this_erlang() {
    now=$(erl -version 2>&1 </dev/null) && read -r built 2>/dev/null <"$1" || return 1
    now=${now##* } built=${built##* }
    [ "${now%%.*}" = "${built%%.*}" ]
}

# Whether neither Erlang nor any source has changed since `rebar3 compile` last began.
is_built() {
    stamp=$root/_build/default/beamtalk.stamp
    is_for_this_erlang "$stamp" && [ -z "$(
        find "$root"/apps/*/src "$root"/apps/*/include "$root"/native/*/src "$root"/apps/*/classes "$root/stdlib" \
            "$root/Cargo.lock" "$root/rebar.config" ${BEAMTALK_PREBUILT_NIFS:+"$BEAMTALK_PREBUILT_NIFS"} -newer "$stamp"
    )" ]
}

# Sets $libraries to the folder of Beamtalk's built applications. The tests name theirs in BEAMTALK_LIBRARIES.
find_libraries() {
    has erl || require_erlang
    if [ -n "${BEAMTALK_LIBRARIES:-}" ]; then
        libraries=$BEAMTALK_LIBRARIES
    elif [ -f "$root/rebar.config" ]; then
        libraries=$root/_build/default/lib
        is_built || "$root/scripts/build" >&2 </dev/null
    else
        libraries=$root/lib
        is_for_this_erlang "$libraries/erlang-version" || {
            require_erlang
            fail "this copy was built for another release of Erlang than OTP $otp. Use that release, or a copy for this one."
        }
    fi
}
