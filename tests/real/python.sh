#!/bin/bash
# CPython passes the same regression modules before and after, as one PIE and as a shared library.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/programs.sh"

archive=/usr/lib/python3.11/config-3.11-x86_64-linux-gnu/libpython3.11-pic.a
need jq $archive /usr/lib/python3.11/test/test_dict.py
modules=(abc array ast binascii bisect bool builtin class cmath codecs collections complex
    contextlib copy coroutines csv dataclasses deque descr dict dis enum exceptions float format
    fstring functools generators grammar heapq int iter list long marshal math operator patma
    pyexpat range re scope slice sort struct syntax time tuple types ucn unicode weakset with zlib)
whole=('-Wl,--whole-archive' "$archive" '-Wl,--no-whole-archive' -lm -lz -lexpat)

# regression PYTHON: prints each test case's verdict, and fails unless every module passes.
regression() {
    PYTHONDONTWRITEBYTECODE=1 "$1" -m test -v "${modules[@]/#/test_}" >log 2>&1 ||
        fail "$1: $(tail -n 30 log)"
    expect_no_text log AddressSanitizer
    expect_text log "^All ${#modules[@]} tests OK"
    grep -aE '^(Ran [0-9]+ test|OK)' log | sed 's/ in .*//'
}

# build FILE COMMAND...: from symbols alone, but for guard, which needs globals to move.
build() {
    if [[ ${RUNTIME-} == guard ]]; then
        rewrite_linked "$1" --runtime guard -- "${@:2}"
    else
        "${@:2}" -o "$1"
        rewrite "$1" ${RUNTIME:+--runtime "$RUNTIME"}
    fi
}

mkdir plain rewritten
build python gcc -O2 "$objects/real/python.c" -rdynamic "${whole[@]}"
build libpython.so gcc -shared "${whole[@]}" -Wl,-soname,libpython.so
build host gcc -O2 "$objects/real/python.c" libpython.so -Wl,-rpath,"$PWD/rewritten"
mv libpython.so.san rewritten/libpython.so
[[ ${RUNTIME-} =~ guard|valgrind ]] || for file in python libpython.so; do
    expect_json $file.json '.totals | .checked_code_bytes >= 0.98 * .code_bytes'
done

regression ./python >expected
for python in python.san host.san; do
    regression ./$python >got
    diff expected got
done
