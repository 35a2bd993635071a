#!/bin/bash
# clang 14 puts OpenMP's images in no container and no section of their own.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"
wrapper=/usr/lib/llvm-14/bin/clang-offload-wrapper
need clang-14 $wrapper xxhsum

# The steps of `clang-14 -fopenmp-targets=...`, which would also need each device's runtime.
clang-19 "${hip_device[@]}" --offload-arch=gfx90a:xnack+ --no-gpu-bundle-output -DKERNEL=kernel \
    -c "$offload/kernel.cu" -o amdgpu
clang-14 -shared -fPIC "$offload/peek.c" -o host
{ printf '\177ELF\2\1\1\x33\7' && le 1 0 0 0 0 0 0 0 && le 2 2 190 && le 4 1 && le 8 0 0 0 &&
    le 4 0x500550 64 0 0; } >cubin
$wrapper -target=x86_64-pc-linux-gnu amdgpu host cubin -o images.bc
clang-14 -c -fPIC -fopenmp -Xclang -fopenmp-targets=x86_64-pc-linux-gnu "$offload/target.c"
hashes=$(xxhsum -H3 amdgpu host cubin | grep -oE '[0-9a-f]{16}' | jq -Rnc '[inputs]')

for flags in '-fPIC -pie' '-fno-pic -no-pie' '-fPIC -shared -fuse-ld=lld' \
    '-fPIC -pie -Wl,-z,pack-relative-relocs'; do
    # shellcheck disable=SC2086
    clang-14 $flags -w -s target.o images.bc -Wl,--unresolved-symbols=ignore-all -o linked
    expect_status 0 "$postsan" devices --format json linked
    expect_json out "[.images[].xxh3] == $hashes and [.images[] | [.container, .kind, .target]] == [
        [\"openmp-image\", \"code-object\", \"gfx90a:xnack+\"], [\"openmp-image\", \"object\", \"\"],
        [\"openmp-image\", \"cubin\", \"sm_80\"]]"
done
