#!/bin/bash
# The output is the same on any number of threads, and progress appears only on a terminal.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need script /usr/include/sqlite3.h
gcc -O2 -g "$objects/real/sqlite.c" -l:libsqlite3.a -lm -o app
for jobs in 1 2 7; do
    expect_status 0 "$postsan" rewrite app -o app.$jobs --jobs $jobs
    expect_no_text err .
    cmp app.1 app.$jobs
done
cp app.7 app.san
expect_same app "$objects/real/work.sql"
expect_status 2 "$postsan" rewrite app -o app.san --jobs 100000

# A link that takes over a second puts the whole rewrite past the point where progress starts.
printf '#!/bin/sh\nsleep 1.1\nexec gcc "$@"\n' >slow-gcc
chmod +x slow-gcc
gcc -O2 -c "$root/examples/overflow.c"
link="$(printf %q "$postsan") link -- ./slow-gcc overflow.o -o linked"
TERM=xterm script -qec "$link" /dev/null >terminal
expect_text terminal $'postsan: decoding, 0%.*\r\033\\[K'
TERM=xterm expect_status 0 bash -c "$link"
expect_no_text err decoding
