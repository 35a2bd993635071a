#!/bin/bash
# Stripped programs compute what they did, and their heap errors are found.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/tools.sh"

need jq clang ld.lld ld.gold eu-elflint
fixed='-fno-pie -no-pie' bare=-fno-asynchronous-unwind-tables
for build in 'gcc -O2' "gcc -O2 $fixed" "clang -O2 -fuse-ld=lld $fixed" "gcc -O2 $bare" "gcc -O0 $bare $fixed"; do
    # shellcheck disable=SC2086 # A compiler and its flags.
    check_program "$objects/stripped/heap.c" $build -s
    expect_json program.json '.stripped and .totals.moved == 0 and (.advice | test("-dbgsym.*--debug-file"))'
done
expect_no_new_complaint program program.san
expect_status 0 "$postsan" verify program.san --against program
expect_status 1 ./program.san called
expect_text err '#0 .* in function_at_0x[0-9a-f]+ '
# With its symbols, but no relocations.
check_program "$objects/stripped/heap.c" gcc -O2 -fno-pie -no-pie
expect_json program.json '(.stripped | not) and .totals.moved == 0'

# same COMPILER ARGUMENTS...: with its globals exported, so that some have bounds and some no name.
same() {
    echo "$*" >&2
    "$@" -w -s -rdynamic -pthread -o program
    rewrite program
    expect_same program
}
# shellcheck disable=SC2086 # Several flags.
for flags in -pie "$fixed"; do
    for name in flow switches unwinding startup scanning; do
        same gcc -O2 $flags "$programs/$name.c"
    done
    same g++ -O2 $flags "$programs/exceptions.cpp"
    same gcc -O2 $flags "$programs"/assembly.{c,S}
    same gcc -O2 $flags $bare "$programs/switches.c"
    same gcc -O2 $flags -Wl,--no-export-dynamic "$programs/collected.c" -l:libgc.a
    for name in back-from-end far-bias one-before stencil-limit; do
        same gcc -O2 $flags "$objects/bounds/valid/$name.c"
    done
    for symbols in -s -g; do
        gcc -O2 $symbols $flags "$objects"/stripped/unmarked.{c,S} -o program
        rewrite program
        expect_same program
    done
done
same gcc -O2 -fsplit-stack -fuse-ld=gold "$programs/flow.c"
same clang -O2 -mretpoline $bare "$programs/flow.c"

# What is not known to be code counts as unchecked.
gcc -O2 -s "$objects"/stripped/unmarked.{c,S} -o program
expect_status 0 "$postsan" explain --format json program
expect_json out '.totals.checked_code_bytes < .totals.code_bytes and any(.functions[]; .reason.code == "maybe-data")'

# A long table among the code, which decodes until its last byte, is read once and not from each place.
printf '%s\n' .text '.fill 400000, 1, 1' '.byte 6, 6, 6' | gcc -s -x assembler - -x c "$objects/stripped/heap.c" -z noexecstack -o program
rewrite program
expect_same program

# A scan of the data shows without the names of its ends.
cat >scan.c <<'END'
extern char __data_start[], _end[];
char held[13] = "root", more[64] __attribute__((aligned(32))) = "root";
int main(void) { int sum = 0; for (volatile char *at = __data_start; at < _end; at++) sum |= *at; return !sum; }
END
gcc -O2 -s -Wl,--export-dynamic-symbol={held,more} scan.c -o scan
expect_status 0 "$postsan" explain --format json scan held
expect_json out '.globals[0].reason.code == "data-scan"'

gcc -O2 -s -static "$programs/flow.c" -pthread -w -o program
rewrite program
expect_json program.json '.advice | startswith("Nothing will be found")'
expect_same program
