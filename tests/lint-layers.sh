#!/bin/bash
# scripts/check-layers finds each kind of violation in a small tree.
. "$(dirname "$0")/lib/common.sh"
need /usr/bin/python3

# new_tree: high stands on low, and low's own files on low/a, which stands on low/b.
new_tree() {
    rm -rf tree
    mkdir -p tree/docs tree/src/{high,low/{a,b}}
    printf '%s\n' '| Folder | Holds |' '|---|---|' "| \`src/high\` | |" "| \`src/low\` | |" \
        >tree/docs/architecture.md
    echo '#include "low/low.h"' >tree/src/high/high.h
    echo '#include "low/a/a.h"' >tree/src/low/low.h
    echo '#include "low/b/b.h"' >tree/src/low/a/a.h
    touch tree/src/low/b/b.h tree/src/high/{1..18}.c
}

# expect_violation FILE LINE REGEX
expect_violation() {
    new_tree
    mkdir -p "tree/src/${1%/*}"
    echo "$2" >"tree/src/$1"
    expect_status 1 "$root/scripts/check-layers" tree
    expect_text err "$3"
}

new_tree
expect_status 0 "$root/scripts/check-layers" tree
expect_violation high/19.c '' 'src/high: holds 19 C files'
expect_violation other/x.c '' 'src/other: has no row'
expect_violation low/b/x.c '#include "high/high.h"' 'x.c:1: .* src/high stands above src/low'
expect_violation low/x.c '#include "../high/high.h"' 'src/high stands above src/low'
expect_violation low/b/x.c '#include "low/a/a.h"' 'src/low/a: depends on itself'
expect_violation low/b/x.c '#include "low/low.h"' 'src/low: depends on itself'
