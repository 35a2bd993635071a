#!/bin/bash
# run works once it is installed, as a command and through libpostsan.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/run.sh"
. "$root/tests/lib/install.sh"

build_app -O2
make_built install PREFIX="$tmp/usr"
export ASAN_OPTIONS=symbolize=0
PATH=$tmp/usr/bin:$PATH expect_status 1 postsan run -- app/bin/host open=libplugin.so heap_at=4
expect_text err heap-buffer-overflow

gcc -Iusr/include "$objects/run/launcher.c" -Lusr/lib -Wl,-rpath,"$tmp/usr/lib" -lpostsan -o launcher
rm -r "$cache"
expect_status 0 ./launcher usr/bin/postsan app/bin/host open=libplugin.so heap_at=4
expect_text err heap-buffer-overflow
expect_text out 'the child ended with 1'
expect_status 2 ./launcher ./absent app/bin/host
expect_text err 'needs the postsan command'
