#!/bin/bash
# Lua and SQLite work as before under trap and guard, and report a planted overflow.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need /usr/include/lua5.4/lua.h /usr/include/sqlite3.h

# build NAME LIBRARY: trap works from symbols alone, but guard needs globals to move.
build() {
    local command=(gcc -O2 "$objects/real/$1.c" "-l:$2" -lm)
    if [[ $runtime == guard ]]; then
        rewrite_linked "$1" -- "${command[@]}"
    else
        "${command[@]}" -o "$1"
        rewrite "$1"
    fi
}

for name in trap guard; do
    use_runtime $name
    build lua liblua5.4.a
    expect_same lua "$objects/real/work.lua"
    expect_report "global variable 'results'" ./lua.san "$objects/real/work.lua" 0 4
    build sqlite libsqlite3.a
    expect_same sqlite "$objects/real/work.sql"
    expect_report "global variable 'row_counts'" ./sqlite.san <(echo 'SELECT 1') 4
done
