#!/bin/bash
# A debugger finds each record where the repair put it, whatever form the DWARF has.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"
need gdb llvm-dwarfdump-19

export ASAN_OPTIONS=detect_leaks=0
debug() {
    gdb -nx -batch -iex 'set debuginfod enabled off' "$@" 2>&1 | sed -n 's/^\$[0-9]* = //p' | xargs
}

# clang pads any section. gcc pads those that it is told to, and describes `current` by a list.
gcc=(gcc -fsanitize-sections=.commands)
clang=(clang-19 -shared-libasan -fuse-ld=lld-19)
while read -r -a command; do
    "${command[@]}" -O1 -fsanitize=address "$offload/described.c" -o padded
    expect_status 0 "$postsan" repair --record .commands=16 padded -o fixed
    expect_text out 'debug value'
    expect_equal "$(debug -ex 'p build.code' -ex 'p check.code' -ex 'p clean.code' fixed)" '1 2 3'
    [[ ${command[0]} != gcc ]] || expect_equal "$(debug -ex 'b step' -ex r -ex up \
        -ex 'p current->code' -ex c -ex up -ex 'p current->code' -ex c -ex up \
        -ex 'p current->code' fixed)" '1 2 3'
    [[ $(stat -c %s fixed) == $(stat -c %s padded) ]] || grown=${command[*]}
    readelf -wi fixed >/dev/null 2>err
    expect_no_text err 'rror'
done <<END
${gcc[*]} -gdwarf-3
${gcc[*]} -gdwarf-4 -gz=zlib-gnu
${gcc[*]} -gdwarf-5 -gz
${gcc[*]} -gdwarf-5 -gsplit-dwarf
${clang[*]} -gdwarf-4
${clang[*]} -gdwarf-5 -gz=zstd
${clang[*]} -gdwarf-4 -Wl,--compress-sections=.debug_info=zstd:22
${clang[*]} -gdwarf-5 -gdwarf64
${clang[*]} -gdwarf-5 -gdwarf-aranges -Wl,--emit-relocs
END
[[ ${grown-} ]] || fail "no compressed section outgrew its place"

# The ranges of addresses, and the relocations that were kept for DWARF.
start=$(section_field fixed .commands address)
llvm-dwarfdump-19 --debug-aranges fixed >ranges
for offset in 0 16 32; do
    expect_text ranges "$(printf '0x%016x, 0x%016x' $((start + offset)) $((start + offset + 16)))"
done
expect_equal "$(readelf -rW fixed | sed -n "/'.rela.debug_addr'/,/^$/p" |
    awk '$5 == ".commands" { print $7 }' | xargs)" '0 10 20'

objcopy --only-keep-debug padded padded.debug
objcopy --strip-debug --add-gnu-debuglink=padded.debug padded split
expect_status 0 "$postsan" repair --record .commands=16 --in-place split
expect_text err "separate debug file keeps the records' old addresses"
