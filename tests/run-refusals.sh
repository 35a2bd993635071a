#!/bin/bash
# What run cannot check runs as it is, with one line; what it must not run is refused.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/run.sh"

build_app -O2
mkdir cache
# expect_one_line REGEX COMMAND...: it works as natively, with that one warning.
expect_one_line() {
    "${@:2}" >native.out
    expect_status 0 "$postsan" run -- "${@:2}"
    diff native.out out
    expect_text err "^postsan: warning: $1"
    expect_equal "$(wc -l <err)" 1
}

"$postsan" rewrite --runtime trap app/lib/libplugin.so -o done.so >/dev/null
expect_one_line './done.so: runs as it is: already rewritten' \
    app/bin/host open=./done.so score_at=1 close open=./done.so
expect_one_line 'app/lib/libplugin.so: runs as it is: the loader did not ask' \
    app/bin/host open-apart=app/lib/libplugin.so score_at=1
gcc -O2 -static "$root/examples/overflow.c" -o static
expect_one_line './static: runs as it is: it is linked statically' ./static

# Its libraries are still checked, by the runtime that needs nothing.
cp app/bin/host app/bin/headless
printf '\0\0\0\0\0\0\0\0' | dd of=app/bin/headless bs=1 seek=40 conv=notrunc status=none
printf '\0\0\0\0' | dd of=app/bin/headless bs=1 seek=60 conv=notrunc status=none
expect_one_line 'app/bin/headless: runs as it is' app/bin/headless self
expect_status 132 "$postsan" run app/bin/headless open=libplugin.so score_at=10

gcc -O2 "$objects/programs/allocator.c" -o allocator
expect_one_line './allocator: only globals are checked' ./allocator
expect_refusal 'has its own malloc' run --runtime asan ./allocator

if ! is_sanitized; then
    (ulimit -v 4000000 && expect_one_line 'app/bin/host: only globals .* limit on memory' \
        app/bin/host open=libplugin.so heap_at=1)
fi

cp app/bin/host setuid
chmod u+s setuid
printf '#!./setuid\n' >script
printf '#!/bin/sh\r\n' >crlf
printf '#!./loop\n' >loop
chmod +x script crlf loop
expect_refusal 'setuid: it is setuid' run ./setuid
expect_refusal 'setuid: it is setuid' run ./script
expect_refusal 'carriage return' run ./crlf
expect_refusal 'more than 8 interpreters' run ./loop
expect_refusal 'give a program' run --
expect_refusal 'no-such-program: not found on the PATH$' run no-such-program
expect_refusal 'write ./static' run static
expect_refusal 'Permission denied' run ./native.out
expect_refusal 'Is a directory' run ./app
expect_refusal 'run has the asan and trap runtimes' run --runtime guard true
expect_refusal 'absent: cannot open' run --ignorelist absent true
expect_refusal 'absent: cannot open' run --debug-file absent true
expect_refusal 'the words of postsan' run --serve
expect_refusal 'not the settings of a run' run --serve a b c d
XDG_CACHE_HOME=$tmp/a:b expect_refusal "no cache path with ':'" run true
XDG_CACHE_HOME=$tmp/static expect_refusal 'set XDG_CACHE_HOME' run true
