# shellcheck shell=bash disable=SC2034,SC2154
# For the tests of postsan run. Source it after common.sh.
export XDG_CACHE_HOME=$tmp/cache
cache=$XDG_CACHE_HOME/postsan/run
unset DEBUGINFOD_URLS LD_AUDIT

# build_app [FLAG...]: app/bin/host, which finds app/lib/libplugin.so by $ORIGIN.
build_app() {
    mkdir -p app/bin app/lib
    # shellcheck disable=SC2016
    gcc -O2 -D_GNU_SOURCE "$@" "$objects/run/host.c" -Wl,-rpath,'$ORIGIN/../lib' -o app/bin/host
    build_plugin app/lib/libplugin.so "${@/#-*no-pie/-O2}"
}

# build_plugin OUTPUT [FLAG...]
build_plugin() {
    gcc -O2 -D_GNU_SOURCE -shared -fPIC "${@:2}" "$objects/run/plugin.c" -o "$1"
}

# expect_as_native COMMAND...: the same output, errors and status under run, with `run_options`.
run_options=()
expect_as_native() {
    local status=0
    "$@" >native.out 2>native.err || status=$?
    expect_status "$status" "$postsan" run "${run_options[@]}" -- "$@"
    diff native.out out
    diff native.err err
}

# expect_finding KIND RUN_ARGUMENT...
expect_finding() {
    expect_status 1 "$postsan" run "${@:2}"
    expect_text err "ERROR: AddressSanitizer: $1"
}

# copies NAME: the cached copies with that name.
copies() {
    find "$cache" -name "$1"
}
