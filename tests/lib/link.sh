# shellcheck shell=bash disable=SC2034,SC2154
# Links the program in tests/objects/link and judges the result. Source it after common.sh.
# shellcheck source=programs.sh
. "$root/tests/lib/programs.sh"
parts=("$objects"/link/{main,stack,letters}.c)
export TMPDIR=$tmp/temporary
mkdir "$TMPDIR"

# compile COMPILER [FLAGS...]: makes main.o, stack.o and letters.o.
compile() {
    "$@" -w -O2 -fdata-sections -c "${parts[@]}"
}

# expect_protected PROGRAM: it runs as it should, and the overflows of its statics are reported.
expect_protected() {
    expect_status 0 "$1"
    expect_equal "$(xargs <out)" '14 320'
    expect_no_text err .
    expect_report "global variable 'cells'" "$1" stack
    expect_report "global variable '(counts|totals)'" "$1" letters
}

# expect_exact COMMAND...: it links `app` in silence, with every array proven and no other file left.
expect_exact() {
    local before
    echo "$*" >&2
    touch app out err
    before=$(find . | sort)
    expect_status 0 "$postsan" link --exact --require cells --require counts --require totals \
        --format json -- "$@"
    expect_no_text err .
    expect_json out '.totals | .moved >= 3 and .inferred == 0 and .grouped == 0'
    expect_equal "$(find . | sort)" "$before"
    expect_protected ./app
}

# put_on_path: postsan and its stand-ins, as they are installed.
put_on_path() {
    mkdir "$tmp/bin"
    ln -s "$postsan" "$tmp/bin/postsan"
    cp "$built"/postsan-{cc,c++,ld} "$tmp/bin"
    PATH=$tmp/bin:$PATH
}

# recipe PAGE HEADING: the first block of code under that heading of the manual.
recipe() {
    awk -v heading="$2" '/^##+ / && !fences { is_under = substr($0, index($0, " ") + 1) == heading }
        is_under && /^```/ { if (++fences == 2) exit; next }
        fences == 1 { print }
        END { exit fences != 2 }' "$root/docs/$1"
}
