# shellcheck shell=bash disable=SC2034
# Sourced by every test: strict mode, a scratch directory to work in, and assertions.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
objects=$root/tests/objects
postsan=$(realpath "${POSTSAN:-$root/build/postsan}")
# The ordinary build, even when POSTSAN is a sanitized or a rewritten one.
built=${POSTSAN_BUILD:-$root/build}
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
set -E
trap 'echo "failed at ${BASH_SOURCE[0]##*/}:$LINENO: $BASH_COMMAND" >&2' ERR
cd "$tmp"
unset ASAN_OPTIONS DEBUGINFOD_URLS LD_PRELOAD MAKEFLAGS MAKELEVEL MFLAGS

fail() {
    echo "$*" >&2
    exit 1
}

skip() {
    echo "$*" >&2
    exit 77
}

# need PROGRAM_OR_PATH...: skips the test when one is missing.
need() {
    local tool
    for tool; do
        [[ $tool == /* && -e $tool ]] || command -v "$tool" >/dev/null || skip "needs $tool"
    done
}

# expect_status STATUS COMMAND...: runs it with its output in the files `out` and `err`.
expect_status() {
    local wanted=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    [[ $status == "$wanted" ]] || fail "$* exited $status, not $wanted:"$'\n'"$(head -n 30 out err)"
}

# expect_text FILE REGEX
expect_text() {
    grep -aqE -e "$2" "$1" || fail "$1 lacks /$2/:"$'\n'"$(head -n 40 "$1")"
}

# expect_no_text FILE REGEX: a file that cannot be read, or a malformed regex, is a failure too.
expect_no_text() {
    local status=0
    grep -aE -e "$2" "$1" >&2 || status=$?
    ((status != 0)) || fail "$1 should not match /$2/"
    ((status == 1)) || fail "could not search $1 for /$2/"
}

# expect_equal ACTUAL WANTED
expect_equal() {
    [[ $1 == "$2" ]] || fail "got '$1', wanted '$2' (line ${BASH_LINENO[0]})"
}

# expect_json FILE JQ_FILTER: the filter must yield true at least once, and nothing else.
expect_json() {
    local results
    results=$(jq -c "$2" "$1" | sort -u) || results=error
    [[ $results == true ]] ||
        fail "$1 does not satisfy $2, which yields '${results:0:200}':"$'\n'"$(head -n 60 "$1")"
}

# expect_refusal REGEX POSTSAN_ARGUMENTS...: exit 2, one line of explanation, and no new file.
expect_refusal() {
    local reason=$1 before
    shift
    touch out err
    before=$(ls -A)
    expect_status 2 "$postsan" "$@"
    expect_text err "$reason"
    expect_equal "$(wc -l <err)" 1
    expect_equal "$(ls -A)" "$before"
}

# Whether postsan itself runs under ASan, and so needs terabytes of address space.
is_sanitized() {
    [[ $(readelf -d "$postsan") == *libasan* ]]
}

# cap_memory MEGABYTES: for the rest of this shell or subshell.
cap_memory() {
    if is_sanitized; then
        export ASAN_OPTIONS=hard_rss_limit_mb=$1:max_allocation_size_mb=$1
    else
        ulimit -v $(($1 * 1000 * 1000 / 1024))
    fi
}

# copy_build: `build`, with the objects that exist, so that a variant takes little compiling.
copy_build() {
    need "$built/lief.choice"
    mkdir build
    tar -C "$built" --exclude={./fuzz,./sanitized,./self,./deb,./tidy,./unit} --format=posix -c . |
        tar -C build -x
}
