# shellcheck shell=bash disable=SC2034,SC2154
# Rewrites programs and judges how they run. Source it after common.sh.
#
# A source in tests/objects/programs is correct when it runs with no argument. Each of its
# "bug WORD: REGEX" comments names an argument that makes it overflow, and what the report says.
programs=$objects/programs

# use_runtime NAME [WORD...]: from here on, rewrite for that runtime, which misses these bugs.
runtime='' missed_bugs='' launcher=() stop_status=1
emulator=() trap_signal=ILL # For another architecture.
use_runtime() {
    runtime=$1 missed_bugs=" ${*:2} " launcher=("${emulator[@]}") stop_status=1
    ulimit -c 0
    case $runtime in
    trap) stop_status=$((128 + $(kill -l "$trap_signal"))) ;;
    guard) stop_status=$((128 + $(kill -l SEGV))) ;;
    valgrind)
        need valgrind
        launcher=(valgrind -q --error-exitcode=1 --exit-on-first-error=yes --read-inline-info=no)
        ;;
    esac
}

# rewrite FILE [OPTIONS...]: makes FILE.san, and leaves the summary in FILE.json.
rewrite() {
    "$postsan" rewrite --format json "$1" -o "$1.san" ${runtime:+--runtime "$runtime"} "${@:2}" >"$1.json"
}

# rewrite_linked FILE [OPTIONS...] -- COMMAND...: makes FILE with a compiler's COMMAND, and FILE.san
# and FILE.json with the same under `postsan link`, whose evidence lets globals move.
rewrite_linked() {
    local file=$1 options=()
    shift
    while [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    "${@:2}" -fdata-sections -o "$file"
    "$postsan" link --format json ${runtime:+--runtime "$runtime"} "${options[@]}" \
        "$@" -fdata-sections -o "$file.san" >"$file.json"
}

# expect_same FILE [ARGUMENTS...]: FILE.san prints what FILE does, succeeds, and reports nothing.
expect_same() {
    "${emulator[@]}" "./$1" "${@:2}" >expected
    expect_status 0 "${launcher[@]}" "./$1.san" "${@:2}"
    [[ -s expected ]] || fail "$1 prints nothing"
    diff expected out >&2 || fail "$1.san prints something else than $1"
    expect_no_text err .
}

# expect_report REGEX COMMAND...: the runtime stops the command. ASan names no frames: that is slow.
expect_report() {
    ASAN_OPTIONS=symbolize=0${ASAN_OPTIONS:+:$ASAN_OPTIONS} \
        expect_status $stop_status "${launcher[@]}" "${@:2}"
    expect_text err "$1"
}

# expect_bugs SOURCE FILE: FILE.san reports every bug that SOURCE lists.
expect_bugs() {
    local word report count=0
    while IFS=: read -r word report; do
        [[ $missed_bugs != *" $word "* ]] || continue
        echo "$2.san $word" >&2
        expect_report "${report# }" "./$2.san" "$word" </dev/null
        ((++count))
    done < <(sed -n 's|^ *// bug ||p' "$1")
    ((count)) || fail "$1 lists no bug"
}

# check_program SOURCE COMPILER [FLAGS...]: builds it as `program`, rewrites it and runs it.
check_program() {
    echo "${1##*/} by ${*:2}" >&2
    "$2" -w -U_FORTIFY_SOURCE -pthread "$1" "${@:3}" -o program
    rewrite program
    expect_same program
    expect_bugs "$1" program
}

# check_linked SOURCE COMPILER [FLAGS...]: the same through `postsan link`.
check_linked() {
    echo "${1##*/} by ${*:2}, through link" >&2
    rewrite_linked program -- "$2" -w -U_FORTIFY_SOURCE -pthread "$1" "${@:3}"
    expect_same program
    expect_bugs "$1" program
}

# each_toolchain CHECK SOURCE [FLAGS...]: one of those two, with each compiler, linker and kind of
# executable.
each_toolchain() {
    local check=$1 gcc=gcc clang=clang
    shift
    [[ $1 != *.cpp ]] || gcc=g++ clang=clang++
    need "$gcc" "$clang" ld.gold ld.lld ld.mold
    "$check" "$1" "$gcc" -O2 "${@:2}"
    "$check" "$1" "$gcc" -O0 -fuse-ld=gold "${@:2}"
    "$check" "$1" "$gcc" -O3 -fcf-protection -Wl,-z,now,-z,pack-relative-relocs "${@:2}"
    "$check" "$1" "$gcc" -Os -fuse-ld=mold -fno-pie -no-pie -Wl,--emit-relocs "${@:2}"
    "$check" "$1" "$clang" -O2 -fuse-ld=lld "${@:2}"
    "$check" "$1" "$clang" -O1 -fuse-ld=lld -fno-pie -no-pie -Wl,--emit-relocs "${@:2}"
}

# check_toolchains SOURCE [FLAGS...]
check_toolchains() {
    each_toolchain check_program "$@"
}
