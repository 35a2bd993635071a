#!/bin/bash
# What the source or a list exempts from checks gets none, even when it is inlined.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need clang
cat >asan.c <<'END'
char table[10];
__attribute__((no_sanitize_address, noinline)) int peek(volatile char *p, int i) { return p[i]; }
int get(int i) { return table[i]; }
END
cat >main.c <<'END'
#include <stdio.h>
extern char table[];
int peek(char *, int), plain[10];
int main(int argc, char **argv) { printf("%d\n", argc > 1 ? plain[argc + 8] : peek(table, 12)); }
END
for compiler in gcc clang; do
    $compiler -O1 -g -fsanitize=address -c asan.c
    $compiler -O1 -g -c main.c
    $compiler -fsanitize=address main.o asan.o -o app
    rewrite app
    expect_same app
    expect_report global-buffer-overflow ./app.san bug
done

cat >inlined.cpp <<'END'
#include <stdio.h>
int first[10], second[10];
namespace ns { __attribute__((always_inline)) inline int peek(int i) { return *(volatile int *)&first[i]; } }
int main(int argc, char **) { argc > 1 ? second[argc + 8]++ : ns::peek(argc + 9), puts("done"); }
END
echo 'fun:ns::peek' >list
for compiler in g++ clang++; do
    $compiler -O2 -g inlined.cpp -o app
    rewrite app
    expect_report global-buffer-overflow ./app.san
    rewrite app --ignorelist list
    expect_same app
    expect_report global-buffer-overflow ./app.san bug
done
