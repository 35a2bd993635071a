#!/bin/bash
# Under run a program sees what it would see natively, and so do its children.
# shellcheck disable=SC2016
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/run.sh"

build_app -O2
mkdir -p 'other place/private'
build_plugin 'other place/private/libneeded.so'
build_plugin 'other place/outer.so' -Wl,-rpath,'$ORIGIN/private' -Wl,--no-as-needed \
    -L'other place/private' -lneeded
cp app/lib/libplugin.so 'other place/libplugin.so'
ln app/lib/libplugin.so linked.so
ln -s app/bin/host symlink

expect_as_native app/bin/host self open=libplugin.so name self
expect_as_native ./symlink self open=libplugin.so name
PATH=$PWD/app/bin:$PATH expect_as_native host self 'shell=echo "a  b"'
GLIBC_TUNABLES=glibc.rtld.optional_static_tls=0x400:glibc.malloc.check=0 \
    expect_as_native app/bin/host self
(trap '' CHLD INT && expect_as_native app/bin/host self 7</dev/null)
expect_as_native app/bin/host 'open=other place/outer.so' name 'open-nested=$ORIGIN/libplugin.so' name
expect_as_native app/bin/host open=absent.so open=./absent.so open=/etc/passwd

# One file under two names is one library, and two files with one content are two.
expect_as_native app/bin/host open=libplugin.so count_call open=./linked.so count_call \
    'open=other place/libplugin.so' count_call open=libplugin.so count_call
expect_text out 'again'
expect_as_native app/bin/host open=libplugin.so count_call open-apart=libplugin.so count_call \
    heap_at=1 score_at=9
expect_as_native app/bin/host open=./linked.so close 'shell=rm linked.so; cp "other place/private/"* linked.so' \
    open=./linked.so count_call

gcc -O2 -shared -fPIC "$objects/run/storage.c" -o app/lib/libstorage.so
gcc -O2 -D_GNU_SOURCE "$objects/run/host.c" -Wl,-rpath,'$ORIGIN/../lib' -Wl,--no-as-needed \
    -Lapp/lib -lstorage -o app/bin/stores
expect_as_native app/bin/stores open=libstorage.so scratch_at=0 scratch_at=0
expect_text out 'scratch_at: 8'

# With no gap before the heap, the copy takes the heap's old place.
gcc -O2 -D_GNU_SOURCE -fno-pie -no-pie "$objects/run/host.c" -o app/bin/fixed
if setarch -R true; then
    for program in host fixed; do
        expect_status 0 setarch -R "$postsan" run app/bin/$program self
        expect_text out 'heap grows: 1'
    done
fi

# Input, status and signals.
expect_equal "$(printf 'b\na\n' | "$postsan" run sort)" $'a\nb'
expect_status 42 "$postsan" run -- sh -c 'exit 42'
expect_status 143 "$postsan" run -- sh -c 'kill -TERM $$'
expect_as_native sh -c 'tr "\0" "\n" </proc/$$/environ | grep -v "^_=" | grep .'

# Children are checked only on request.
child='shell=app/bin/host open=libplugin.so heap_at=4'
expect_as_native app/bin/host "$child" 'shell=env | grep -v ^_='
expect_status 0 "$postsan" run --trace-children -- app/bin/host "$child"
expect_text err 'heap-buffer-overflow'
expect_text out '^status 256$'
run_options=(--trace-children)
expect_as_native app/bin/host 'shell=app/bin/stores open=libstorage.so scratch_at=0; readlink /proc/self/exe'
run_options=()
expect_status 0 "$postsan" run --trace-children --skip "$(basename "$postsan")" --only host -- \
    sh -c "env | grep -c ^LD_AUDIT; ldd app/bin/host"
expect_no_text err .

# A script's interpreter is checked, also behind env.
printf '#!%s own=4\n' "$PWD/app/bin/host" >direct
printf '#!/usr/bin/env -S PATH=app/bin host  own=4\n' >spaced
printf '#!/usr/bin/env sh\necho "$0" "$@"\n' >through-env
printf '#!./through-env  an argument \n' >nested
printf 'echo "$0" "$@"\n' >bare
chmod +x direct spaced through-env nested bare
expect_finding heap-buffer-overflow -- ./direct
expect_finding heap-buffer-overflow -- ./spaced
for script in ./through-env ./nested ./bare; do
    expect_as_native $script one 'two words'
    expect_status 0 "$postsan" run -v $script
    expect_text err '/sh: checked'
done
