#!/bin/bash
# AMDGPU images show their xnack mode and sanitizers, and those that cannot work are warned of.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"

# expect_audit FILE XNACK ASAN UBSAN [WARNING_CODE]
expect_audit() {
    expect_status 0 "$postsan" devices --format json "$1"
    expect_json out ".images | length == 1 and (.[0].amdgpu | [.xnack, .asan, .ubsan,
        .warnings[].code] | join(\" \") == \"${*:2}\")"
    expect_equal "$(wc -l <err)" $(($# - 4))
}

# code_object OUT TARGET FLAGS...: not yet linked. The sanitizers are asked of the compiler proper,
# as the driver would drop them for want of a device runtime.
code_object() {
    clang-19 "${hip_device[@]}" --offload-arch="$2" --no-gpu-bundle-output -DKERNEL=kernel \
        "${@:3}" -S "$offload/kernel.cu" -o - |
        clang-19 --target=amdgcn-amd-amdhsa -mcpu="$2" -x assembler -c - -o "$1"
}
asan=(-Xclang -fsanitize=address)
ubsan=(-Xclang -fsanitize=signed-integer-overflow -Xclang -fsanitize-minimal-runtime
    -Xclang -fsanitize-recover=signed-integer-overflow)

code_object plain.o gfx90a:xnack-
expect_audit plain.o off unknown unknown
code_object asan.o gfx90a:xnack+ "${asan[@]}"
expect_audit asan.o on yes unknown
code_object off.o gfx90a:xnack- "${asan[@]}"
expect_audit off.o off yes unknown asan-needs-xnack
expect_text err 'build it with --offload-arch=gfx90a:xnack\+$'
code_object any.o gfx90a "${asan[@]}"
expect_audit any.o any yes unknown asan-needs-xnack
code_object none.o gfx1030 "${asan[@]}"
expect_audit none.o unsupported yes unknown asan-needs-xnack
expect_text err 'this processor has no xnack'

# Only a linked image must define its handlers.
code_object ubsan.o gfx900 "${ubsan[@]}"
expect_audit ubsan.o any unknown yes
ld.lld-19 -shared --unresolved-symbols=ignore-all ubsan.o -o lacking
expect_audit lacking any unknown yes undefined-handler
expect_text err 'calls __ubsan_handle_add_overflow_minimal, which nothing in it defines'
code_object defined.o gfx900 "${ubsan[@]}" -include "$offload/handlers.cu"
ld.lld-19 -shared defined.o -o defined
expect_audit defined any unknown yes
code_object trap.o gfx900 -Xclang -fsanitize=signed-integer-overflow \
    -Xclang -fsanitize-trap=signed-integer-overflow
ld.lld-19 -shared trap.o -o trapping
expect_audit trapping any unknown unknown

# Relocatable device code is bitcode, in a section of the host's object file.
clang-19 -x hip -nogpuinc -nogpulib --offload-arch=gfx90a:xnack- -fgpu-rdc -DKERNEL=kernel \
    "${asan[@]}" -c "$offload/kernel.cu" -o rdc.o
expect_audit rdc.o off yes unknown asan-needs-xnack
expect_json out '.images[0].kind == "bitcode"'

# The advice is a target that clang accepts: sramecc stays, and only some processors take xnack+.
code_object sramecc.o gfx90a:sramecc+:xnack- "${asan[@]}"
expect_audit sramecc.o off yes unknown asan-needs-xnack
expect_text err 'build it with --offload-arch=gfx90a:sramecc\+:xnack\+$'
clang-19 -x hip -nogpuinc -nogpulib --offload-arch=gfx1100 -fgpu-rdc -DKERNEL=kernel \
    "${asan[@]}" -c "$offload/kernel.cu" -o rdc.o
expect_audit rdc.o unsupported yes unknown asan-needs-xnack
expect_no_text err offload-arch

# gfx1250 always has xnack on, though its header says "any", as gfx1010's does. clang 19 does not
# know the newer one.
code_object gfx1010.o gfx1010 "${asan[@]}"
expect_audit gfx1010.o any yes unknown asan-needs-xnack
LC_ALL=C sed s/gfx1010/gfx1250/g gfx1010.o >gfx1250.o
expect_audit gfx1250.o on yes unknown
