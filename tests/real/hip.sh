#!/bin/bash
# hipcc links through link with exact evidence, and its builds for a device alone are left as they are.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/programs.sh"

need hipcc /usr/lib/llvm-15/bin/lld jq
cat >app.hip <<'END'
#include <hip/hip_runtime.h>
#include <cstdio>
static int samples[8];
__global__ void scale(int *values) { values[0] *= 2; }
int main(int argc, char **) { samples[6 + argc] = 5; std::printf("%d\n", samples[7]); }
END
hipcc=(hipcc --offload-arch=gfx900 -B/usr/lib/llvm-15/bin -O2)
"$postsan" link -- "${hipcc[@]}" -fgpu-rdc -fdata-sections -c app.hip
for inputs in app.hip '-fgpu-rdc app.o -s'; do
    read -ra words <<<"$inputs"
    expect_status 0 "$postsan" link --exact --require samples -- "${hipcc[@]}" "${words[@]}" -o app
    expect_no_text err postsan:
    expect_equal "$(./app)" 5
    expect_report "global variable 'samples'" ./app past
    expect_status 0 "$postsan" verify app
done
expect_status 0 "$postsan" link -- "${hipcc[@]}" --genco app.hip -o app.co
expect_text app.co __CLANG_OFFLOAD_BUNDLE__
