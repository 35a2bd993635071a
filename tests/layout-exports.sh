#!/bin/bash
# An exported variable that changed size or vanished is an ABI break, stripped or not.
. "$(dirname "$0")/lib/common.sh"
need gcc clang-19 strip jq

# library OUT FLAGS...: and OUT.s, its stripped copy.
library() {
    "${CC:-gcc}" -shared -fPIC "$objects/layout/exports.c" "${@:2}" -o "$1"
    strip "$1" -o "$1.s"
}

# expect_breaks OLD NEW LINES...
expect_breaks() {
    expect_status $(($# > 2)) "$postsan" diff --fail-on abi "$1" "$2"
    expect_equal "$(sed -n 's/^ABI break: exported variable //p' out)" "$(printf '%s\n' "${@:3}")"
    expect_no_text err .
}

library old
library grown -DTABLE=64
library other -DSLOTS=1 -DVISIBILITY='"hidden"'
library private -DPRIVATE=40
"$postsan" layout --format json old >brief.json
for old in old old.s brief.json; do
    for strip in '' .s; do
        expect_breaks $old grown$strip 'table size 32 -> 256'
        expect_breaks $old other$strip 'slots size 8 -> 4' 'counter removed'
        expect_breaks $old private$strip
    done
done
library fewer -DVISIBILITY='"hidden"'
expect_breaks fewer old
expect_status 1 "$postsan" diff --format json old other
expect_json out '.abi_breaks == 2 and (.exports | map([.old.name, .changes[], .new.size])) ==
    [["slots", "resized", 4], ["counter", "removed", null]]'
expect_json brief.json '[.exports[].name] == ["counter", "self", "slots", "table"]'

# A redzone is no part of the variable, and ASan's own symbols are not the library's.
for CC in gcc clang-19; do
    library padded -fsanitize=address
    expect_breaks old padded.s
    expect_breaks padded old
    expect_breaks padded grown 'table size 32 -> 256'
done
unset CC
"$postsan" rewrite old -o rewritten >out
expect_breaks old rewritten

# Old programs bind to a symbol that gains a version, but not to one whose version is replaced.
for version in V1 V2; do
    echo "$version { table; };" >$version.map
    library $version -Wl,--version-script=$version.map
done
expect_breaks old V1
expect_breaks V1 V2 'table@V1 removed'

# A program's copies of its libraries' variables are not its exports.
echo 'extern int table[]; int main(void) { return table[0]; }' | gcc -x c - -x none ./old -o user
echo 'int main(void) { return 0; }' | gcc -x c - -o idle
readelf -r user >relocations
expect_text relocations 'COPY.* table'
expect_breaks user idle

# A changed SONAME is shown, and is how a library announces a break rather than one itself.
library one -Wl,-soname,libsample.so.1
library two -Wl,-soname,libsample.so.2
expect_breaks one two.s
expect_text out '^SONAME changed: libsample.so.1 -> libsample.so.2$'
expect_status 1 "$postsan" diff --format json old one
expect_json out '.soname_changed and [.old.soname, .new.soname] == [null, "libsample.so.1"]'

# A stripped file is compared by the symbols that both have: no static seems added or removed.
for pair in 'old grown.s' 'old.s grown'; do
    # shellcheck disable=SC2086
    expect_status 1 "$postsan" diff --format json $pair
    expect_json out '.only_shared_globals and all(.globals[]; .old and .new) and
        [.globals[] | select(.changes | index("resized")).new.name] == ["table"]'
done

# A baseline from before exports were saved cannot judge them, and says so.
jq 'del(.exports, .soname)' brief.json >early.json
expect_status 0 "$postsan" diff --fail-on abi early.json one
expect_text err 'early.json: its exported variables are unknown'
expect_no_text out SONAME
