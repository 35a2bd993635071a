#!/bin/bash
# A wrapper's own options are not the compiler's, and no link behind one goes by in silence.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/link.sh"
need gcc ionice flock cmake perl
inputs=(main.o stack.o letters.o)
compile gcc

# program FILE LINE: a script.
program() {
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}
mkdir hidden
program own 'exec gcc "$@"'
program cache 'exec "$@"'
program other 'echo "$*" >>calls'
cp own hidden/unseen
# shellcheck disable=SC2016
program pin 'shift 2; PATH=$PWD/hidden:$PATH exec "$@"'

for wrapper in './pin -c 0' 'ionice -t -c 3' 'cmake -E env A=b' 'env sh -e ./cache' './pin -c -R' './pin -o -s ionice -t -c 3 ./cache'; do
    read -ra words <<<"$wrapper"
    for compiler in gcc ./own; do
        expect_exact "${words[@]}" $compiler "${inputs[@]}" -o app
    done
done
expect_exact ./cache ./own -o ./app -L test "${inputs[@]}"
expect_exact ./own -o app "${inputs[@]}" -dumpbase test
for name in app-ld ld.sh ld ld.gold mold bash; do
    cp own hidden/$name
    expect_exact hidden/$name "${inputs[@]}" -o app
    expect_status 0 "$postsan" link -- hidden/$name -w -c "${parts[1]}" -o compiled.o
    rm hidden/$name
done
expect_exact sh own "${inputs[@]}" -o app

# A script's own options count too.
program collecting 'exec gcc -fuse-ld=gold -Wl,--gc-sections,-Map=own.map -o app "$@"'
touch own.map
expect_exact ./collecting "${inputs[@]}"
expect_text own.map '\.bss\.cells'
mkdir tools
ln -s "$(command -v as)" tools/as
program assembling 'exec gcc -Btools "$@"'
expect_exact ./assembling -w -O2 "${parts[@]}" -o app
program stripping 'exec gcc -s "$@"'
expect_status 0 "$postsan" link -- ./stripping "${inputs[@]}" -o app
expect_text err 'few globals are protected, since the linker strips'
expect_equal "$(./app | xargs)" '14 320'

gcc -w -O2 -fPIC -fdata-sections -c "${parts[1]}" -o shared.o
expect_status 0 "$postsan" link --format json --require cells -- ./pin -c 0 ld -shared shared.o -o stack.so
expect_json out '.output == "stack.so"'
for name in app-ld linker.sh; do # There is no app-strip.
    program $name 'exec ld "$@"'
    expect_status 0 "$postsan" link --require cells -- ./$name -E -s -shared shared.o -o stripped.so
    readelf -SW stripped.so >sections
    expect_no_text sections '\.symtab'
done

# Whatever the compiler is called, a compile runs once and unchanged.
cp "${parts[1]}" 'a b.c'
cp "${parts[1]}" ld.c
chmod +x ./*.c
for wrapper in env ./cache './pin -c 0'; do
    read -ra words <<<"$wrapper"
    for source in 'a b.c' ./ld.c absent.c -; do
        rm -f calls
        expect_status 0 "$postsan" link -- "${words[@]}" ./other -c -I test -D 'A=b c' "$source" -o ./app
        expect_equal "$(cat calls out err)" "-c -I test -D A=b c $source -o ./app"
    done
done

rm app
touch lock
line="gcc ${inputs[*]} -o app"
expect_refusal 'sh: postsan cannot see into a shell' link -- env sh -c "$line"
expect_refusal 'sh: postsan cannot see into a shell' link -- sh -e -c "$line"
expect_refusal 'flock: not gcc, clang, nvcc or a linker' link -- flock lock -c "$line"
expect_refusal 'perl: not gcc, clang, nvcc or a linker' link -- perl -E "system '$line'"
expect_refusal 'other: not gcc, clang, nvcc or a linker' link -- ./other -r all
expect_refusal 'app: removed, since a command that seemed not to link' \
    link -- ./pin -c 0 unseen -w "${parts[@]}" -o app
