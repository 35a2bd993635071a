#!/bin/bash
# A collector that finds the writable segments by their headers may read all of them.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq clang gdc aarch64-linux-gnu-gcc
cat >scan.c <<'END'
#define _GNU_SOURCE
#include <link.h>
#include <stdio.h>
char held[13] = "root", more[64] __attribute__((aligned(32))) = "root";
static int visit(struct dl_phdr_info *info, size_t size, void *sum)
{
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *header = &info->dlpi_phdr[i];
        if (header->p_type == PT_LOAD && header->p_flags & FLAG)
            for (size_t at = 0; at < header->p_memsz; at++)
                *(long *)sum += ((volatile char *)(info->dlpi_addr + header->p_vaddr))[at];
    }
    return 1;
}
int main(int argc, char **argv)
{
    long sum = 0;
    dl_iterate_phdr(visit, &sum);
    printf("%c%c\n", held[argc], more[argc]);
}
END
# expect_scan true|false
expect_scan() {
    expect_status 0 "$postsan" explain --format json app held
    expect_json out "(.globals[0].reason.code == \"data-scan\") == $1"
}
for compiler in {gcc,clang,aarch64-linux-gnu-gcc}' -O'{0,2}; do
    $compiler -DFLAG=PF_X -Wl,--emit-relocs scan.c -o app
    expect_scan false
    $compiler -DFLAG=PF_W -Wl,--emit-relocs scan.c -o app
    expect_scan true
    [[ $compiler != aarch64* ]] || continue
    for name in asan trap; do
        rewrite app --runtime $name
        expect_same app
    done
done

cat >app.d <<'END'
import core.memory, core.stdc.stdio;
__gshared int[] kept;
void main()
{
    kept = new int[100];
    kept[] = 7;
    GC.collect();
    printf("%d\n", kept[99]);
}
END
for library in -static-libphobos -shared-libphobos; do
    gdc -O2 $library app.d -o app
    rewrite app
    ASAN_OPTIONS=detect_leaks=0 expect_same app
done
