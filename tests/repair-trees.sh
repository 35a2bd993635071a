#!/bin/bash
# One command repairs every format under a folder, and goes on past what it must refuse.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"
need_lief

mkdir -p dist/lib dist/other empty
hip_library dist/lib/good.so good
hip_library dist/lib/padded.so padded
hip_dll dist/other/padded.dll padded x86_64
hip_universal padded.fat padded
cp padded.fat dist/other/padded.dylib
cp dist/lib/padded.so outside.so
ln -s ../outside.so dist/link.so
tar -czf dist/good.tar.gz dist/lib/good.so
echo text >dist/README
cp -a dist original

# Names, inodes and contents.
snapshot() {
    find dist outside.so -type f -printf '%p %i ' -exec cksum {} \; | sort
}

before=$(snapshot)
expect_status 0 "$postsan" repair --dry-run dist
expect_text out '^3 files would be repaired, 1 healthy, 0 refused; 2 other files skipped$'
expect_equal "$(snapshot)" "$before"

expect_status 0 "$postsan" repair --in-place dist
expect_text out '^dist/other/padded.dll: repaired'
expect_no_text out good.so
expect_text out '^3 files repaired, 1 healthy, 0 refused'
expect_status 0 "$postsan" verify dist
expect_equal "$(snapshot | grep -v padded)" "$(grep -v padded <<<"$before")"

before=$(snapshot)
expect_status 0 "$postsan" repair --in-place dist
expect_text out '^0 files repaired, 4 healthy'
expect_equal "$(snapshot)" "$before"

# A later run leaves the backups alone.
cp -a original kept
for options in --backup --backup --format=text; do
    expect_status 0 "$postsan" repair --in-place $options kept
done
cmp kept/lib/padded.so.orig original/lib/padded.so
expect_equal "$(find kept -name '*.orig' | wc -l)" 3

tar -czf original/a.tar.gz outside.so
head -c 200 outside.so >original/b.so
expect_status 2 "$postsan" repair --in-place --format json absent original outside.so
expect_json out '[.failures[].path] == ["absent", "original/a.tar.gz", "original/b.so"] and
    [.files[] | .sections | length] == [0, 1, 1, 2, 1] and .skipped == 2'
expect_text err 'a.tar.gz: a package with padded records in it; unpack it, repair the files and pack'
cmp outside.so dist/lib/padded.so

expect_refusal 'a.tar.gz: a package cannot be repaired as it is; unpack it' \
    repair --in-place original/a.tar.gz
expect_refusal 'no binary was found' repair --in-place empty
expect_refusal '-o takes one file' repair dist -o never
expect_refusal '-o takes one file' repair outside.so outside.so -o never
