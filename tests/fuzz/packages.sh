#!/bin/bash
# Seeds: each kind of package around a small object, and packages within one that has no checksum.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/fuzz.sh"
. "$root/tests/lib/offload.sh"
. "$root/tests/lib/package.sh"
need llvm-ar-19

mkdir -p tree/usr
fatbin fatbin
wrapper_object tree/usr/a-rather-long-name.o fatbin "${cuda_wrapper[@]}" -fsanitize=address
for ending in "${package_kinds[@]}"; do
    pack "seeds/sample.$ending" tree
done
RPM_PAYLOAD=w.ufdio pack seeds/plain.rpm tree
# With the tag of its MD5 sum changed, a mutation gets past that check.
LC_ALL=C sed 's/\x00\x00\x03\xec/\x00\x00\x03\xed/' seeds/plain.rpm >seeds/unsummed.rpm
(cd tree && zip -qr0 ../seeds/stored.zip usr)
ar rcs seeds/gnu.a tree/usr/*.o
llvm-ar-19 --format=bsd rcs seeds/bsd.a tree/usr/*.o
ar rcS seeds/nested.a seeds/{gnu.a,stored.zip,sample.tar.gz}
{
    printf '\xca\xfe\xba\xbe\0\0\0\1' && le 8 0 && printf '\0\0\0\x1c\0\0\0\x08' && le 4 0
    cat seeds/bsd.a
} >seeds/universal.a
# libarchive asks for as much memory as a header claims for a name, and touches only what the file
# supplies. Such a request fails here as it does under a memory cap, which must end in a refusal.
ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=256 fuzz 10000
