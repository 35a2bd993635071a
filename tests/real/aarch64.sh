#!/bin/bash
# Lua and SQLite, cross-built for AArch64, print the same under qemu after a rewrite.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/aarch64.sh"
. "$root/scripts/lib/sources.sh"

need dpkg-source
use_runtime trap
# shellcheck disable=SC2034 # Both are read by name.
lua=(-e scale=1 "$objects/real/work.lua") sqlite=(:memory: ".read $root/scripts/workloads/orders.sql")

# check_build NAME COMPILER FLAGS...: through `rewrite`, and then through `link`.
check_build() {
    local -n workload=$1
    local command libraries
    echo "$*" >&2
    read -ra command <<<"$2"
    read -ra libraries < <(program_libraries "$1")
    command+=("$(program_objects "$@")"/*.o "${libraries[@]}")
    "${command[@]}" -Wl,--emit-relocs -o "$1"
    rewrite "$1"
    expect_json "$1.json" '.totals | .checked_functions >= 0.99 * .functions'
    expect_same "$1" "${workload[@]}"
    expect_status 0 "$postsan" link --runtime trap -- "${command[@]}" -o "$1.san"
    expect_same "$1" "${workload[@]}"
}

check_build lua aarch64-linux-gnu-gcc -O2 -fdata-sections -fPIE
check_build lua aarch64-linux-gnu-gcc -O2 -mbranch-protection=standard
check_build lua 'clang --target=aarch64-linux-gnu -fuse-ld=lld' -O3
check_build sqlite aarch64-linux-gnu-gcc -O2 -fdata-sections -fPIE
