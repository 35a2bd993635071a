#!/bin/bash
# Assembly with its own conventions, and reads that are wider than their object, keep working.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

check_toolchains "$programs/assembly.c" "$programs/assembly.S" -Wl,--emit-relocs
expect_status 0 "$postsan" explain --format json program
expect_json out '.functions | INDEX(.name) |
    .own_address.reason.code == "position-dependent" and .skip_prefix.reason.code == "irregular" and
    .call_over_table.reason.code == "position-dependent"'
expect_json out '.globals | INDEX(.name) | .decoy.reason.code == "unreached-bytes"'

# An aligned vector may start with bad bytes, so its check does not stand for that of its first byte.
cat >first.c <<'EOF'
#include <dlfcn.h>
_Alignas(16) char bytes[32];
int main(void)
{
    void (*poison)(void *, long) = dlsym(RTLD_DEFAULT, "__asan_poison_memory_region");
    char *volatile start = bytes;
    poison(start, 8);
    asm volatile("movdqa (%0), %%xmm0; movzbl (%0), %%eax" : : "d"(start) : "rax", "xmm0");
}
EOF
use_runtime asan
gcc -O2 -D_GNU_SOURCE first.c -o first
rewrite first
expect_report 'READ of size 1 ' ./first.san
