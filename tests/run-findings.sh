#!/bin/bash
# run finds errors in a stripped non-PIE program and its stripped plugin, and names the frames.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/run.sh"
need jq

build_app -s -fno-pie -no-pie
before=$(find app -type f -printf '%p %i %s %C@\n')
host=(app/bin/host open=libplugin.so)
expect_as_native "${host[@]}" own=3 heap_at=3 after_free=0 score_at=9
expect_finding heap-buffer-overflow -- app/bin/host own=4
expect_finding heap-buffer-overflow -- "${host[@]}" heap_at=4
expect_text err '#0 .* in heap_at '
expect_finding heap-use-after-free -- "${host[@]}" after_free=1
expect_finding global-buffer-overflow -- "${host[@]}" score_at=10
expect_text err "global variable 'scores'"

ASAN_OPTIONS=detect_leaks=1 expect_as_native "${host[@]}"
ASAN_OPTIONS=detect_leaks=1 expect_status 1 "$postsan" run -- "${host[@]}" leak=24
expect_text err '#1 .* in leak '

# However a plugin is named, it is checked.
# shellcheck disable=SC2016
for step in open=app/lib/libplugin.so "open=$PWD/app/lib/libplugin.so" \
    'open=$ORIGIN/../lib/libplugin.so' open-memory=app/lib/libplugin.so; do
    expect_finding heap-buffer-overflow -- app/bin/host "$step" heap_at=4
done
expect_finding heap-buffer-overflow -- "${host[@]}" close open=libplugin.so heap_at=4
expect_finding heap-buffer-overflow -- app/bin/host shut=0 shut=1 open=libplugin.so heap_at=4
expect_equal "$(find app -type f -printf '%p %i %s %C@\n')" "$before"

# Globs choose files. A program that is left out still brings ASan for its plugin.
expect_status 0 "$postsan" run --skip 'libplug*' -- "${host[@]}" heap_at=4
expect_status 0 "$postsan" run --skip '*/app/lib/*' -- "${host[@]}" heap_at=4
expect_status 0 "$postsan" run --only 'libplug*' -- app/bin/host own=4
expect_finding heap-buffer-overflow --only 'libplug*' -- "${host[@]}" heap_at=4
expect_status 0 "$postsan" run -v --skip host -- "${host[@]}"
expect_text err '^postsan: runtime asan$'
expect_text err '/host: left out'
expect_text err '/libc.so.6: left alone'
expect_text err '/libplugin.so: checked: [1-9][0-9]* of [0-9]+ functions; of 3 globals'
expect_status 0 "$postsan" run -v --format json -- app/bin/host
expect_json err '.runtime == "asan" and (.files[0] | .state == "checked" and .cached)'

expect_status 132 "$postsan" run --runtime trap -- "${host[@]}" score_at=10
expect_text err "global variable 'scores'"

# Lines come from a file's own debug information, or from its debug file.
line() { grep -n "$1 line" "$objects/run/$2" | cut -d: -f1; }
for flags in '-g' '-g -fno-pie -no-pie'; do
    # shellcheck disable=SC2086
    build_app $flags
    expect_finding heap-buffer-overflow -- app/bin/host own=4
    expect_text err "#0 .* in own_heap_at .*host.c:$(line own host.c)"
done
objcopy --only-keep-debug app/lib/libplugin.so plugin.debug
strip app/lib/libplugin.so
expect_finding heap-buffer-overflow --debug-file plugin.debug -- "${host[@]}" heap_at=4
expect_text err "#0 .* in heap_at .*plugin.c:$(line heap plugin.c)"
expect_text err '#[12] .* in (take_step|main) .*host.c:'

# A program that was compiled with ASan keeps its own, and its plugin joins it.
for compiler in gcc clang; do
    need $compiler
    $compiler -g -O2 -D_GNU_SOURCE -fsanitize=address "$objects/run/host.c" -o compiled
    expect_finding heap-buffer-overflow --debug-file plugin.debug -- \
        ./compiled open=app/lib/libplugin.so heap_at=4
    expect_text err "#0 .* in heap_at .*plugin.c:$(line heap plugin.c)"
done
