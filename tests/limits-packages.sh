#!/bin/bash
# A damaged or oversized package exits 2, with little memory and no file left behind.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"
. "$root/tests/lib/package.sh"
need python3

mkdir -p spool {good,mixed}/usr
export TMPDIR=$tmp/spool
hip_library good/usr/libkernel.so good

# capped COMMAND...
capped() {
    (cap_memory 500 && "$@")
}

# expect_damaged FILE: named, in a folder beside a sound file, and to `devices`.
expect_damaged() {
    capped expect_status 2 "$postsan" verify "$1"
    expect_text err "$1.*: damaged"
    capped expect_status 2 "$postsan" devices "$1"
    rm -rf tree && mkdir tree && cp "$1" good/usr/libkernel.so tree
    capped expect_status 2 "$postsan" verify --format json tree
    expect_json out "any(.failures[]; .path | startswith(\"tree/$1\"))"
}

ar rcs good.a "good$LLVM-"[123].o
for ending in "${package_kinds[@]}" a; do
    [[ $ending == a ]] || pack "good.$ending" good
    size=$(stat -c %s "good.$ending")
    # A plain tarball ends in padding, and has no checksum of its members; nor has an ar file.
    [[ $ending != tar ]] || size=$(stat -c %s good/usr/libkernel.so)
    for length in 300 $((size / 2)) $((size - 3)); do
        head -c $length "good.$ending" >"cut.$ending"
        expect_damaged "cut.$ending"
    done
    [[ $ending != tar && $ending != a ]] || continue
    cp "good.$ending" "flipped.$ending"
    poke "flipped.$ending" $((size - 900)) 8 0x0123456789abcdef
    expect_damaged "flipped.$ending"
done

# A cut between members, which leaves each of them whole.
head -c 512 good.tar >cut.tar
expect_damaged cut.tar
{ cat good.a && printf 'next.o/'; } >cut.a
expect_damaged cut.a
# The data is sound, and only the checksum tells otherwise.
cp good.tar.gz sum.tar.gz
poke sum.tar.gz $(($(stat -c %s sum.tar.gz) - 8)) 4 0
expect_damaged sum.tar.gz
RPM_PAYLOAD=w.ufdio pack sum.rpm good
poke sum.rpm $(($(stat -c %s sum.rpm) - 5000)) 8 0x0123456789abcdef
expect_damaged sum.rpm
(cd good && zip -q -P secret ../locked.zip usr/libkernel.so)
expect_damaged locked.zip
# libarchive asks for memory for this name of 3 GB, and must be refused.
printf '070701%088x%08x%08xname' 0 3000000000 0 >name.cpio
expect_damaged name.cpio

# One bad member hides no finding in another, and neither does damage further on.
hip_library mixed/usr/z-padded.so padded
head -c 100 good/usr/libkernel.so >mixed/usr/cut.so
cp cut.whl mixed/usr
tar --sort=name -C mixed -cf mixed.tar usr
expect_status 2 "$postsan" verify --format json mixed.tar
expect_json out '.findings == 1 and
    [.failures[].path] == ["mixed.tar!usr/cut.so", "mixed.tar!usr/cut.whl"]'
expect_status 2 "$postsan" devices mixed.tar
expect_text out '^mixed.tar: 3 device images; 2 members could not be read'
tar -c mixed/usr/z-padded.so "$postsan" 2>/dev/null | head -c 200000 >late.tar || true
expect_status 2 "$postsan" verify --format json late.tar
expect_json out '.findings == 1 and [.failures[].path] == ["late.tar"]'

# Sizes that a package declares are refused unread, and the rest as they expand.
truncate -s 40G huge
tar --sparse -czf declared.tar.gz huge
rm huge
head -c 64M /dev/zero | zstd -q >zeros.zst
for _ in {1..500}; do cat zeros.zst; done >endless.zst
{ zstd -qc good/usr/libkernel.so && cat endless.zst; } >endless.so.zst
python3 - <<'END'
import zipfile
with zipfile.ZipFile("declared.zip", "w") as out:
    for name in "abcd":
        out.writestr(name, "small")
declared = open("declared.zip", "rb").read().replace(b"\5\0\0\0\5\0\0\0", b"\5\0\0\0\0\0\0\x20")
open("declared.zip", "wb").write(declared)
END
for file in declared.tar.gz declared.zip endless.zst endless.so.zst; do
    capped expect_refusal "$file: expands past the limit of 1 GiB plus 256 times" verify $file
done

printf '%-16s%-12s%-6s%-6s%-8s%-10s`\n' empty/ 0 0 0 644 0 >header
{ echo '!<arch>' && head -n 1000001 < <(yes "$(cat header)"); } | zstd -q >crowded.a.zst
capped expect_refusal 'more than the limit of 1000000 members' verify crowded.a.zst

cp good/usr/libkernel.so layer0
for layer in {1..17}; do
    tar -cf "layer$layer" layer$((layer - 1))
done
expect_status 0 "$postsan" verify layer16
capped expect_refusal 'more than the limit of 16 layers' verify layer17
expect_equal "$(ls -A spool)" ''
