#!/bin/bash
# A stripped file is rewritten from its separate debug file, and compressed sections are read.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/debug.sh"
. "$root/tests/lib/tools.sh"

need eu-strip eu-elflint gdb patchelf dwz
gcc -O2 -g -Wl,--emit-relocs,--build-id "$overflow" -o full
gcc -O1 -g -Wl,--build-id "$overflow" -o other
objcopy --only-keep-debug full full.debug
objcopy --only-keep-debug other other.debug
strip full -o bare
id=$(build_id full)

# check_with FILE [OPTIONS...]
check_with() {
    echo "$*" >&2
    rewrite "$@" 2>err
    expect_no_text err .
    expect_full_report "./$1.san"
    expect_no_new_complaint "$1" "$1.san"
    expect_status 0 "$postsan" verify "$1.san" --against "$1"
}

check_with bare --debug-file full.debug
check_with bare --debug-file full
expect_status 0 "$postsan" explain bare table --debug-file full.debug
expect_text out 'table .* protected'

# The output's ID is its own, so that no debugger pairs it with the input's debug file.
rewrite full
[[ $(build_id full.san) =~ ^[0-9a-f]{${#id}}$ && $(build_id full.san) != "$id" ]] ||
    fail "the output's build ID is $(build_id full.san)"
cp full.san first
rewrite full --redzone 256
[[ $(build_id full.san) != "$(build_id first)" ]] || fail "two different outputs share a build ID"

mkdir -p "tree/.build-id/${id:0:2}" empty
cp full.debug "tree/.build-id/${id:0:2}/${id:2}.debug"
check_with bare --debug-file tree

objcopy --add-gnu-debuglink=full.debug bare linked
check_with linked
mkdir -p hidden/.debug
cp linked hidden
cp full.debug hidden/.debug
check_with hidden/linked
eu-strip -f elfutils.debug full -o elfutils
check_with elfutils
objcopy --strip-debug --add-gnu-debuglink=full.debug full symbols
check_with symbols
cp linked patched
patchelf --set-rpath "/$(printf 'x%.0s' {1..200})" patched
check_with patched

for method in zlib zlib-gnu zstd; do
    objcopy --compress-debug-sections=$method full $method
    cmp -s full $method && fail "objcopy did not compress with $method"
    check_with $method
    objcopy --compress-debug-sections=$method full.debug $method.debug
    check_with bare --debug-file $method.debug
done

# dwz moves what several files share into a third, as Debian's packages have it.
mkdir shared
cp full.debug shared/one.debug
cp full.debug shared/two.debug
(cd shared && dwz -m common.debug -M common.debug one.debug two.debug)
rewrite bare --debug-file shared/one.debug
debug bare.san 'break fill' run 'print origin'
expect_text out '^Breakpoint 1, fill .* at .*overflow.c:'
expect_text out '= \{x = 3, y = 11\}'

# The output can be split in its turn.
objcopy --only-keep-debug first first.debug
objcopy --strip-all --add-gnu-debuglink=first.debug first
expect_full_report ./first
debug first 'break fill' run 'print table'
expect_text out '= \{1, 2, 3, 0'
expect_status 0 "$postsan" verify first.debug
expect_status 0 "$postsan" layout --globals first.debug

strip -x full -o exports
rewrite exports --debug-file full.debug 2>err
expect_text err 'lacks variables that full.debug names'

expect_refusal 'other.debug: not the debug file of bare' rewrite bare -o output --debug-file other.debug
expect_refusal 'missing: .*No such file' rewrite bare -o output --debug-file missing
expect_refusal 'empty: holds no debug file' rewrite bare -o output --debug-file empty
expect_refusal 'overflow.c: .*not an ELF' rewrite bare -o output --debug-file "$overflow"

# With no build ID, the link's checksum tells a stale file.
gcc -O2 -g -Wl,--emit-relocs,--build-id=none "$overflow" -o anonymous
objcopy --only-keep-debug anonymous anonymous.debug
objcopy --strip-all --add-gnu-debuglink=anonymous.debug anonymous
check_with anonymous
echo >>anonymous.debug
expect_status 0 "$postsan" rewrite anonymous -o output
expect_text err 'another checksum'
