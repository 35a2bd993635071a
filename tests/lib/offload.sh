# shellcheck shell=bash disable=SC2034,SC2154
# Builds HIP and CUDA samples with no GPU and no SDK. Source it after common.sh.
#
# A KIND is `good` or `padded` (compiled with -fsanitize=address). Each sample has three source
# files, so three wrappers. Objects are built once per test; LLVM=14 selects another clang.
. "$root/tests/lib/elf.sh"
offload=$objects/offload
LLVM=${LLVM:-19}
need clang-19 lld-19 jq
hip_device=(-x hip -nogpuinc -nogpulib -O1 --cuda-device-only)

# hip_bundle OUT N [FLAGS...]: an offload bundle holding kernelN for gfx900.
hip_bundle() {
    [[ -e $1 ]] || "clang-$((LLVM > 19 ? LLVM : 19))" "${hip_device[@]}" --offload-arch=gfx900 \
        -DKERNEL="kernel$2" "${@:3}" -c "$offload/kernel.cu" -o "$1"
}

sanitizer_of() {
    [[ $1 == good ]] && echo -fno-sanitize=address || echo -fsanitize=address
}

# host_object OUT LANGUAGE IMAGE N FLAGS...: the host half of a source file, around a ready image.
host_object() {
    [[ -e $1 ]] || "clang-$LLVM" -x "$2" --cuda-host-only -nogpuinc -nogpulib -O1 -w \
        -DKERNEL="kernel$4" -Xclang -cuid="unit$4" -Xclang -fcuda-include-gpubinary -Xclang "$3" \
        "${@:5}" -c "$offload/kernel.cu" -o "$1"
}

# hip_objects STEM FLAGS...: STEM1.o, STEM2.o and STEM3.o.
hip_objects() {
    local n
    for n in 1 2 3; do
        hip_bundle "bundle$n" "$n"
        host_object "$1$n.o" hip "bundle$n" "$n" "${@:2}"
    done
}

# hip_library OUT KIND [LINK_FLAGS...]
hip_library() {
    hip_objects "$2$LLVM-" -fPIC "$(sanitizer_of "$2")"
    "clang-$LLVM" -shared "$2$LLVM-"[123].o "${@:3}" -o "$1"
}

# walker_objects KIND: KIND-walker.o, which stands in for the GPU runtime, and KIND-peek.o.
walker_objects() {
    local name
    for name in walker peek; do
        [[ -e $1-$name.o ]] ||
            clang-19 -O1 -fPIC "$(sanitizer_of "$1")" -c "$offload/$name.c" -o "$1-$name.o"
    done
}

# link_walker OUT KIND [LINK_ARGUMENTS...]: a program that `walk` can run, or load libraries into.
link_walker() {
    walker_objects "$2"
    "clang-$LLVM" "$(sanitizer_of "$2")" -rdynamic "${@:3}" "$2"-{walker,peek}.o -o "$1"
}

# hip_program OUT KIND [LINK_ARGUMENTS...]
hip_program() {
    hip_objects "$2$LLVM-" -fPIC "$(sanitizer_of "$2")"
    link_walker "$1" "$2" "$2$LLVM-"[123].o "${@:3}"
}

# wrapper_object OUT IMAGE FLAGS...: one wrapper written in C, shaped by wrapper.c's macros.
wrapper_object() {
    clang-19 -O1 -fPIC -ffreestanding -DIMAGE="\"$2\"" "${@:3}" -c "$offload/wrapper.c" -o "$1"
}
cuda_wrapper=(-DMAGIC=0x466243b1 -DWRAPPERS='".nvFatBinSegment"' -DIMAGES='".nv_fatbin,\"a\""')
macho_wrapper=(-DWRAPPERS='"__HIP,__fatbin"' -DIMAGES='"__HIP,__hip_fatbin"')
pe_wrapper=(-DWRAPPERS='".hipFatBinSegment"' -DIMAGES='".hip_fatbin,\"dr\""')

# walk FILE [INDEX]: runs walker.c on a program, or on a library (FILE.so) under ASan.
walk() {
    local name='.(hip|nv)FatBinSegment' command=("./$1" '')
    if [[ $1 == *.so ]]; then
        [[ -e walker$LLVM ]] || link_walker "walker$LLVM" padded
        command=("./walker$LLVM" "./$1")
    fi
    ASAN_OPTIONS=symbolize=0:detect_leaks=0 "${command[@]}" \
        "$(section_field "$1" "$name" address)" "$(section_field "$1" "$name" size)" "${@:2}"
}

# expect_repair FILE RECORDS: FILE cannot be walked, and fixed-FILE can, with the same images
# registered in the same order. A second repair changes nothing.
expect_repair() {
    local fixed=fixed-$1 rounds=1
    [[ $1 != *.so ]] || rounds=2
    expect_status 1 "$postsan" verify "$1"
    ! walk "$1" >before 2>/dev/null || fail "$1 can be walked before its repair"
    expect_status 0 "$postsan" repair "$1" -o "$fixed"
    expect_status 0 "$postsan" verify "$fixed"
    expect_status 0 walk "$fixed"
    expect_equal "$(grep -c ^walked out)" $(($2 * rounds))
    expect_equal "$(sed '/^walked/,$d' out)" "$(grep ^registered before)"
    expect_status 0 "$postsan" repair "$fixed" -o again
    cmp "$fixed" again
}

# expect_packed FILE RECORDS [OPTIONS...]: repairs a PE or thin Mach-O file as fixed-FILE, in which
# LLVM's tools must find that all has followed the records. A second repair changes nothing.
expect_packed() {
    need python3 llvm-readobj-19 llvm-objdump-19 llvm-nm-19
    expect_status 0 "$postsan" repair "${@:3}" "$1" -o "fixed-$1"
    python3 -B "$root/tests/lib/packed.py" "$1" "fixed-$1" "$2"
    "$postsan" verify "fixed-$1" >/dev/null
    "$postsan" repair "fixed-$1" -o again >/dev/null
    cmp "fixed-$1" again
}

# fatbin_entry KIND SM FLAGS PLAIN_SIZE: an entry of an NVIDIA fatbin, with 8 bytes of payload.
fatbin_entry() {
    le 2 "$1" 0x101
    le 4 64 8 0 8 0 0 "$2" 0 0
    le 8 "$3" 0 "$4"
    printf payload.
}

# fatbin OUT: an NVIDIA fatbin with a cubin, compressed PTX and LTO IR.
fatbin() {
    {
        le 4 0xba55ed50
        le 2 1 16
        le 8 $((3 * 72))
        fatbin_entry 2 90 0x100000 0
        fatbin_entry 1 80 0x8000 4000
        fatbin_entry 8 100 0x200000 0
    } >"$1"
}

# hip_aarch64_library OUT KIND [LLD_FLAGS...]
hip_aarch64_library() {
    hip_objects "a64-$2" --target=aarch64-linux-gnu -fPIC "$(sanitizer_of "$2")"
    ld.lld-19 -shared "a64-$2"[123].o "${@:3}" -o "$1"
}

# copy_object OBJECT COUNT: lists that many copies in `many`, since lld-link takes each file once.
copy_object() {
    mapfile -t many < <(seq -f "copy%g-$1" "$2")
    tee "${many[@]}" <"$1" >/dev/null
}

# link_dll OUT ARGUMENTS...: it is never run, so the runtimes that it calls may be missing.
link_dll() {
    lld-link-19 /dll /noentry /nodefaultlib /force:unresolved /implib:unused.lib "${@:2}" \
        "/out:$1" 2>link.log || fail "$(cat link.log)"
}

# hip_dll OUT KIND x86_64|aarch64
hip_dll() {
    hip_objects "pe-$2-$3-" --target="$3-pc-windows-msvc" "$(sanitizer_of "$2")"
    link_dll "$1" "pe-$2-$3-"[123].o
}

# link_dylib OUT x86_64|arm64 ARGUMENTS...
link_dylib() {
    ld64.lld-19 -dylib -arch "$2" -platform_version macos 13.0 13.0 -undefined dynamic_lookup \
        "${@:3}" -o "$1"
}

# hip_dylib OUT KIND x86_64|arm64 [-fixup_chains|-no_fixup_chains]
hip_dylib() {
    local n
    for n in 1 2 3; do
        hip_bundle "bundle$n" "$n"
        [[ -e macho-$2-$3-$n.o ]] || wrapper_object "macho-$2-$3-$n.o" "bundle$n" \
            --target="$3-apple-macos13" "$(sanitizer_of "$2")" "${macho_wrapper[@]}"
    done
    link_dylib "$1" "$3" "${4:--fixup_chains}" "macho-$2-$3-"[123].o
}

# hip_universal OUT KIND
hip_universal() {
    need llvm-lipo-19
    hip_dylib "$1.x86_64" "$2" x86_64
    hip_dylib "$1.arm64" "$2" arm64
    llvm-lipo-19 -create "$1.x86_64" "$1.arm64" -output "$1"
}

# need_lief: skips the test when postsan was built without PE and Mach-O support.
need_lief() {
    le 4 0xfeedfacf >lief-probe
    [[ $("$postsan" verify lief-probe 2>&1) != *'without LIEF'* ]] ||
        skip "needs a postsan built with LIEF"
}

# expect_padding FILE STRIDE RECORD EXPECTED ACTUAL: each binary in FILE has the one finding, that
# ASan moved RECORD from offset EXPECTED to ACTUAL.
expect_padding() {
    expect_status 1 "$postsan" verify --format json "$1"
    expect_json out "all(.binaries[]; (.sections[] | select(.padding > 0)) as \$padded |
        \$padded.stride == $2 and (.findings | length == 1) and (.findings[0] |
        .code == \"record-padding\" and .section == \$padded.name and .record == $3 and
        .expected_offset == $4 and .actual_offset == $5 and (.cause | test(\"AddressSanitizer\"))))
        and .findings == (.binaries | length) and any(.binaries[].sections[]; .padding > 0)"
}
