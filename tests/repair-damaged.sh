#!/bin/bash
# No damage to the tables that a repair reads crashes it, and a file that is refused stays as it was.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"
need python3
need_lief

hip_bundle bundle1 1
head -c 64 bundle1 >stub
for n in 1 2; do
    flags=(-fsanitize=address -g)
    ((n == 1)) || flags+=(-DLINKAGE=)
    wrapper_object pe$n.o stub --target=x86_64-pc-windows-msvc -fno-PIC "${pe_wrapper[@]}" "${flags[@]}"
    wrapper_object macho$n.o stub --target=arm64-apple-macos13 "${macho_wrapper[@]}" "${flags[@]}"
    wrapper_object elf$n.o stub -gdwarf-4 -gdwarf-aranges "${flags[@]}"
done
link_dll sample.dll /release /debug:symtab /export:wrapper,DATA pe[12].o
link_dylib chains.dylib arm64 -fixup_chains macho[12].o
link_dylib opcodes.dylib arm64 -no_fixup_chains macho[12].o
ld.lld-19 -shared --emit-relocs elf[12].o -o sample.so

# Each mutant has a few changes, at or just after bytes that are not zero.
count=60
mkdir mutants
python3 - "$count" sample.{dll,so} {chains,opcodes}.dylib <<'END'
import random, sys
random.seed(1)
for name in sys.argv[2:]:
    original = open(name, "rb").read()
    used = [at for at, byte in enumerate(original[:-4]) if byte]
    for n in range(int(sys.argv[1])):
        mutant = bytearray(original)
        for at in random.sample(used, 4):
            mutant[at + random.choice((0, 0, 1, 3))] = random.choice((0, 255, random.randrange(256)))
        open(f"mutants/{name}.{n}", "wb").write(mutant)
END
cp -r mutants before

expect_status 2 "$postsan" repair --in-place --remove-signature --format json mutants
expect_json out "(.files + .failures | length) + .skipped == 4 * $count and
    ([.files[] | select(.sections != [])] | length > $count)"
jq -r '.failures[].path | ltrimstr("mutants/")' out >refused
expect_equal "$(cd mutants && xargs cksum <../refused)" "$(cd before && xargs cksum <../refused)"
