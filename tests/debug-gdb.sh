#!/bin/bash
# gdb stops in the copies by function and by line, unwinds them, and prints moved globals.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/debug.sh"

need gdb clang ld.lld jq
middle=$(place "$overflow" middle)

while read -ra build; do
    echo "${build[*]}" >&2
    rewrite_linked program --explain -- "${build[@]}" "$overflow"
    expect_json program.json '.globals | INDEX(.name) | [.table, .origin, .greeting] |
        all(.state == "protected" and .placement == "moved")'
    debug program.san 'break fill' "break ${middle%\\b}" 'break __asan_report_error' \
        'run 10 changed' 'print table' 'print origin' 'print greeting' 'print per_thread' \
        'print to == table' 'set var table[3] = 100' continue backtrace \
        'echo REPORT\n' continue 'call (int) fflush(0)' backtrace
    expect_text out '^Breakpoint 1, fill \(to=.*<table>, index=(index@entry=)?10, value=.*11\) at '
    expect_text out '^.1 = \{1, 2, 3, 0, 0, 0, 0, 0, 0, 0\}'
    expect_text out '^.2 = \{x = 3, y = 11\}'
    expect_text out '^.3 = .* "changed"'
    expect_text out '^.4 = 7$'
    expect_text out '^.5 = 1$'
    expect_text out '^changed 106$'
    expect_text out "^#0 +fill .*$middle"
    expect_text out "^#1 .* in main .*$(place "$overflow" main)"
    sed -n '/^REPORT/,$p' out >report
    expect_text report "^#.* put \\(.*$(place "$overflow" put)"
    expect_text report "^#.* fill \\(.*$(place "$overflow" fill)"
    expect_text report "^#.* main \\(.*$(place "$overflow" main)"
done <<'END'
gcc -O0 -gdwarf-4
gcc -O2 -gdwarf-4 -fno-pie -no-pie
gcc -O2 -gdwarf-5
gcc -O2 -g -fno-asynchronous-unwind-tables
clang -O2 -gdwarf-4
clang -O2 -gdwarf-5 -fuse-ld=lld
END

# A check may use a variable's register, and a call may. gdb then has no value, never a wrong one.
for version in 4 5; do
    gcc -O2 -gdwarf-$version -fno-ipa-cp -fno-ipa-sra -Wl,--emit-relocs "$objects/debug/locals.c" -o program
    rewrite program --no-optimize
    for file in program program.san; do
        SOURCE=locals.c TRACE=$file.trace debug $file "source $objects/debug/trace.py"
    done
    expect_text program.san.trace $'^mix:[0-9]+\tsum\t45$'
    expect_text program.san.trace $'^reset:[0-9]+\tresult\t146$'
    cmp -s program.trace program.san.trace && fail "no check used a variable's register"
    paste program.trace program.san.trace |
        awk -F '\t' '$1 != $4 || $2 != $5 || ($3 != $6 && $6 != "unknown")' >wrong
    expect_no_text wrong .
done

# The frame of a bad access shows the registers as they were before its check.
gcc -O1 -g "$objects/debug/arguments.c" -o program
for name in asan trap; do
    rewrite program --runtime $name
    debug program.san 'break __asan_report_error' run 'set print entry-values no' backtrace
    expect_text out '^#.* put \(a=5, b=11, c=21, d=31, e=41, f=51\)'
done
