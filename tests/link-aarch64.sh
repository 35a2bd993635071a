#!/bin/bash
# link proves the same addresses for AArch64, whose instructions hold them in parts.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/link.sh"
. "$root/tests/lib/aarch64.sh"
cross=aarch64-linux-gnu
need $cross-ld.gold ld.mold
ulimit -c 0

while read -ra compiler; do
    expect_status 0 "$postsan" link --runtime trap --exact --require cells --require counts -- \
        "${compiler[@]}" -w -O2 "${parts[@]}" -o app
    expect_status 0 qemu-aarch64 app
    expect_equal "$(xargs <out)" '14 320'
    ! qemu-aarch64 app stack 2>err || fail "${compiler[*]}: the overflow went unnoticed"
    expect_text err "global variable 'cells'"
done <<END
$cross-gcc -s
$cross-gcc -flto -fno-pie -no-pie
clang --target=$cross -fuse-ld=mold
clang --target=$cross -fuse-ld=lld
END

# These links can give no relocations, so nothing moves.
while read -ra compiler; do
    expect_status 0 "$postsan" link --runtime trap --format json -- "${compiler[@]}" -w -O2 "${parts[@]}" -o app
    expect_json out '.totals | .moved == 0 and .protected > 0 and .checked_functions > 3'
    expect_status 0 qemu-aarch64 app
    expect_equal "$(xargs <out)" '14 320'
done <<END
$cross-gcc -fuse-ld=gold
clang --target=$cross -fuse-ld=mold -Wl,--gc-sections
END
