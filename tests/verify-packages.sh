#!/bin/bash
# verify and devices look inside each kind of package, and name what they find PACKAGE!MEMBER.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"
. "$root/tests/lib/package.sh"

mkdir spool dist
export TMPDIR=$tmp/spool
for kind in good padded; do
    mkdir -p $kind/usr/{lib,share}
    hip_library $kind/usr/lib/libkernel.so $kind
    ln -s libkernel.so $kind/usr/lib/libkernel.so.1
    echo manual | gzip >$kind/usr/share/kernel.1.gz
    echo notes >$kind/usr/share/notes
    ar rcs dist/$kind.a "$kind$LLVM-"[123].o
done
expect_status 0 "$postsan" devices --format json good/usr/lib/libkernel.so
images=$(jq -c '[.images[] | del(.member)]' out)

for ending in "${package_kinds[@]}"; do
    case $ending in
    deb) member='data.tar.xz!usr/lib/libkernel.so' ;;
    conda) member='pkg-sample.tar.zst!usr/lib/libkernel.so' ;;
    *) member=usr/lib/libkernel.so ;;
    esac
    pack "dist/good.$ending" good
    pack "dist/padded.$ending" padded
    expect_status 0 "$postsan" verify "dist/good.$ending"
    expect_text out '^1 binary checked, 0 with findings; [2-5] other files skipped$'
    expect_padding "dist/padded.$ending" 64 1 24 64
    expect_json out "[.binaries[].path] == [\"dist/padded.$ending!$member\"]"
    expect_status 0 "$postsan" devices --format json "dist/good.$ending"
    expect_json out "[.images[] | del(.member)] == $images and
        all(.images[]; .member == \"dist/good.$ending!$member\")"
done

expect_status 0 "$postsan" verify dist/good.a
expect_equal "$(cat out)" '3 binaries checked, 0 with findings'
expect_status 1 "$postsan" verify dist/padded.a
expect_text out "^dist/padded.a!padded$LLVM-2.o \(ELF x86-64\): 1 finding"
expect_status 0 "$postsan" devices dist/good.a
expect_equal "$(grep -c -e '^dist/good.a!good' -e '^bundle at ' out)" 6

expect_status 1 "$postsan" verify dist
expect_text out '^26 binaries checked, 13 with findings'
expect_text out "to fix it: unpack the package, run 'postsan repair --in-place' on this file"
expect_no_text out '^dist/good|--in-place .*!'
expect_refusal 'unpack it first' verify --against good/usr/lib/libkernel.so dist/good.whl

# expect_found PACKAGE NAME: its one binary is padded, and goes by NAME.
expect_found() {
    expect_padding "$1" 64 1 24 64
    expect_equal "$(jq -r '.binaries[].path' out)" "$2"
}
library=padded/usr/lib/libkernel.so

# Content decides, not the name; packages nest; one compressed file is looked into as well.
tar -czf nested dist/padded.whl
expect_found nested 'nested!dist/padded.whl!usr/lib/libkernel.so'
xz -0 <$library >alone.so.xz
expect_found alone.so.xz alone.so.xz
for format in v7 pax; do
    tar --format=$format -cf $format.tar $library
    expect_found $format.tar "$format.tar!$library"
done
{ head -c 9000 v7.tar | gzip && tail -c +9001 v7.tar | gzip && head -c 99 /dev/zero; } >two.tar.gz
expect_found two.tar.gz "two.tar.gz!$library"
for payload in w1.gzdio w1.xzdio w.ufdio; do
    RPM_PAYLOAD=$payload pack $payload.rpm padded
    expect_found $payload.rpm "$payload.rpm!usr/lib/libkernel.so"
done

# A member's name is only shown, in any locale, and reaches no path.
for name in ../escaped.so "$tmp/absolute.so" ядро.so $'e\e[2J.so'; do
    python3 -c 'import sys, zipfile
with zipfile.ZipFile("named.zip", "w") as out:
    out.writestr(sys.argv[2], open(sys.argv[1], "rb").read())' $library "$name"
    LC_ALL=C expect_found named.zip "named.zip!${name/$'\e'/\\x1b}"
done
expect_equal "$(find . -name escaped.so -o -name absolute.so -o -path './spool/*')" ''
TMPDIR=$tmp/absent expect_status 2 "$postsan" verify dist/good.whl
expect_text err 'cannot make a temporary file .* set TMPDIR'

# A gate that checked nothing does not pass.
mkdir -p pure/usr empty
cp good/usr/share/* pure/usr
pack pure.whl pure
for path in pure.whl pure empty; do
    expect_refusal "^postsan: $path: no ELF, PE or Mach-O file found" verify $path
done
expect_refusal 'no binary and no container' devices pure.whl
{ printf 'PK\5\6' && head -c 18 /dev/zero; } >empty/empty.jar
printf '!<arch>\n' >empty/empty.a
gzip </dev/null >empty/empty.gz
xz </dev/null >empty/empty.xz
bzip2 </dev/null >empty/empty.bz2
expect_status 0 "$postsan" verify pure.whl empty dist/good.whl

# A Windows wheel has import libraries beside its DLLs, and Apple's archives may be universal.
need_lief
need llvm-lib-19 llvm-ar-19 llvm-lipo-19
mkdir -p windows/usr
hip_dll windows/usr/kernel.dll padded x86_64
llvm-lib-19 /out:windows/usr/static.lib "$PWD"/pe-padded-x86_64-[123].o
pack windows.whl windows
expect_found windows.whl 'windows.whl!usr/kernel.dll'
for arch in x86_64 arm64; do
    hip_dylib $arch.dylib padded $arch
    llvm-ar-19 --format=darwin rcs $arch.a macho-padded-$arch-1.o
done
llvm-lipo-19 -create x86_64.a arm64.a -output universal.a
expect_status 1 "$postsan" verify universal.a
expect_text out '^universal.a!macho-padded-arm64-1.o \(Mach-O aarch64\): 1 finding'
expect_text out '^2 binaries checked, 2 with findings$'
