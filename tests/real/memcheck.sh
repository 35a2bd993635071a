#!/bin/bash
# Lua, SQLite and CPython work as before under Memcheck.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/programs.sh"

need /usr/include/lua5.4/lua.h /usr/include/sqlite3.h
use_runtime valgrind
rewrite_linked lua -- gcc -O2 "$objects/real/lua.c" -l:liblua5.4.a -lm
expect_same lua "$objects/real/work.lua"
expect_report "global variable 'results'" ./lua.san "$objects/real/work.lua" 0 4

rewrite_linked sqlite -- gcc -O2 "$objects/real/sqlite.c" -l:libsqlite3.a -lm
sed 's/i < 20/i < 2/' "$root/scripts/workloads/orders.sql" >short.sql
expect_same sqlite short.sql
expect_report "global variable 'row_counts'" ./sqlite.san short.sql 4

# Memcheck is too slow for all the modules of python.sh, and must see each block come from malloc.
archive=/usr/lib/python3.11/config-3.11-x86_64-linux-gnu/libpython3.11-pic.a
need $archive /usr/lib/python3.11/test/test_dict.py
rewrite_linked python -- gcc -O2 "$objects/real/python.c" -rdynamic \
    -Wl,--whole-archive $archive -Wl,--no-whole-archive -lm -lz -lexpat
PYTHONMALLOC=malloc expect_status 0 "${launcher[@]}" --undef-value-errors=no ./python.san -B -m unittest \
    test.test_{binascii,bool,grammar,operator,scope}
expect_text err '^OK'
