# shellcheck shell=bash disable=SC2034,SC2154
# Judges the programs in tests/objects/bounds. Source it after common.sh and programs.sh.
need jq
bounds=$objects/bounds

# check_in_place RUNTIMES SOURCE COMPILER [FLAGS...]: check_program for each of the runtimes, from
# one build. The source need list no bug. Only AArch64 builds, which need relocations, move anything.
check_in_place() {
    local name
    "$3" -w -U_FORTIFY_SOURCE -pthread "$2" "${@:4}" -o program
    for name in $1; do
        echo "${2##*/} by ${*:3} for $name" >&2
        use_runtime "$name"
        rewrite program
        ((${#emulator[@]})) || expect_text program.json '"moved": 0,'
        expect_same program
        ! grep -q '// bug' "$2" || expect_bugs "$2" program
    done
}
