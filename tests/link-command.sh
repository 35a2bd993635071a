#!/bin/bash
# link keeps a command's meaning, messages and status, and leaves nothing behind that it should not.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/link.sh"
need gcc clang ld.lld ld.mold jq script
inputs=(main.o stack.o letters.o)

# expect_unchanged COMMAND...: the same status, messages and file `made` as without postsan.
expect_unchanged() {
    local status=0
    rm -f made expected.made
    "$@" >expected.out 2>expected.err || status=$?
    [[ ! -e made ]] || mv made expected.made
    expect_status $status "$postsan" link -- "$@"
    diff expected.out out
    diff <(sed 's|/cc......\.|/|' expected.err) <(sed 's|/cc......\.|/|' err)
    [[ ! -e made && ! -e expected.made ]] || cmp made expected.made
    expect_equal "$(ls -A "$TMPDIR")" ''
}

compile gcc
for driver in gcc clang; do
    expect_unchanged $driver -c "${parts[0]}" -o made
    expect_unchanged $driver -E "${parts[0]}"
    expect_unchanged $driver -r stack.o letters.o -o made
    expect_unchanged $driver -nostdlib -no-pie -Wl,-r stack.o letters.o -o made
    for query in --version -v -dumpmachine -print-prog-name=ld -Wl,--version; do
        expect_unchanged $driver $query
    done
    expect_unchanged $driver
    expect_unchanged $driver "${inputs[@]}" -o /dev/null
    expect_unchanged $driver main.o -o made
    expect_text err 'undefined reference'
    expect_unchanged $driver absent.o -o made
    expect_unchanged $driver --no-such-option "${inputs[@]}" -o made
done
expect_unchanged clang --emit-static-lib stack.o letters.o -o made
expect_unchanged ld --oformat=binary -e fill_stack stack.o -o made
expect_unchanged ld -v
expect_unchanged ld.lld --version
expect_unchanged ld -r stack.o letters.o -o made
expect_unchanged ld absent.o -o made
printf '#!/bin/sh\necho stopped >&2\nexit 42\n' >odd-ld
chmod +x odd-ld
expect_unchanged ./odd-ld main.o

# A probe reads the command's output, or takes any message for a failure. Only a terminal gets the
# summary.
expect_status 0 "$postsan" link -- gcc "${inputs[@]}" -o app
expect_equal "$(cat out err)" ''
expect_status 0 "$postsan" link -- gcc -nostdlib -shared -x c - -o bare.so <<<'int lonely;'
expect_equal "$(cat out err)" ''
line="$(printf %q "$postsan") link OPTION -- gcc ${inputs[*]} -o app >out"
script -qec "${line/OPTION/}" /dev/null >terminal
expect_text terminal 'app: rewritten and verified'
expect_no_text out .
script -qec "${line/OPTION/-q}" /dev/null >terminal
expect_no_text terminal 'rewritten and verified'

# A warning comes once; -E after -Xlinker is no request to preprocess.
expect_status 0 "$postsan" link -q -- gcc "${inputs[@]}" -Wl,-z,nonsense -Xlinker -E
expect_equal "$(grep -c nonsense err) $(wc -c <out)" '1 0'
expect_protected ./a.out

# Response files: nested, quoted, the linker's own, and as Windows editors save them.
cp stack.o 'a "b".o'
printf '\xef\xbb\xbfmain.o\r\n\r\n@inner -Wl,@linker\r\n' >outer
echo "'a \"b\".o' -o app" >inner
echo letters.o >linker
expect_exact gcc @outer
expect_exact clang -fuse-ld=lld @outer
echo @loop >loop
expect_refusal 'loop: more than 2000 nested' link -- gcc @loop

# An empty field is a word to gcc's linker and none to clang's, with or without stripping.
for list in 'gcc -Wl,-rpath,' 'gcc -Wl,-s,-rpath,' 'gcc -Wl,-rpath,,-S' 'clang -Wl,-rpath,,/a,-s'; do
    read -ra words <<<"$list"
    "${words[@]}" "${inputs[@]}" -o plain
    expect_exact "${words[@]}" "${inputs[@]}" -o app
    expect_equal "$(readelf -d app | grep PATH)" "$(readelf -d plain | grep PATH)"
done

# The user's own map, and stripping, which has to wait until the rewrite is done.
touch app.map
expect_exact gcc "${inputs[@]}" -Wl,-Map,app.map -o app
expect_text app.map '\.bss\.cells'
# GNU ld expands a % and takes a directory. lld does neither, and leaves the other map stale.
mkdir maps
for each in bfd:%.map:app.map lld:%.map:%.map bfd:%.map:app.map bfd:maps/%:maps/app.map \
    bfd:maps:maps/app.map bfd:maps/:maps/app.map; do
    IFS=: read -r linker given written <<<"$each"
    : >"$written"
    expect_exact gcc -fuse-ld="$linker" "${inputs[@]}" -Wl,-Map="$given" -o app
    expect_text "$written" '\.bss\.cells'
done
mkdir 100%d
for linker in bfd lld mold; do
    TMPDIR=$PWD/100%d expect_exact gcc -w -O2 -fuse-ld=$linker "${parts[@]}" -o app
done
expect_status 0 "$postsan" link -q -- gcc "${inputs[@]}" -Wl,-M -o app
expect_text out '\.bss\.cells'
expect_text err 'references to statics are not proven.*-Map=FILE'
for strip in -s -Wl,-z,now,--strip-all --for-linker=-s; do
    expect_exact gcc "${inputs[@]}" $strip -o app
    expect_status 0 "$postsan" link --format json -- gcc "${inputs[@]}" $strip -o app
    expect_json out ".size.output_file == $(stat -c %s app)"
    readelf -S app >sections
    expect_no_text sections '\.symtab'
done

compile gcc -g
expect_exact gcc -fuse-ld=mold "${inputs[@]}" -Wl,-x -o app
readelf -WSs app >listing
expect_text listing '\.debug_info'
expect_no_text listing ' cells$'
expect_exact gcc -fuse-ld=mold "${inputs[@]}" -Wl,-S -o app
readelf -WSs app >listing
expect_text listing ' cells$'
expect_no_text listing '\.debug_info'

# Only the listed symbols stay, but to lld the option means that only those are exported.
printf 'main\nfill_stack\n' >retained
for linker in bfd gold lld mold; do
    link=(gcc -fuse-ld="$linker" -rdynamic "${inputs[@]}" -Xlinker --retain-symbols-file -Xlinker retained)
    "${link[@]}" -o plain
    expect_exact "${link[@]}" -o app
    for table in --extern-only --dynamic; do
        diff <(nm -j $table plain | grep -E 'main$|fill_|count_') <(nm -j $table app | grep -E 'main$|fill_|count_')
    done
    expect_equal "$(nm app | grep -c ' cells$')" "$(nm plain | grep -c ' cells$')"
    expect_equal "$(readelf -S app | grep -c ' \.debug_info')" 1
done

# Equal links give equal bytes, wherever the temporary files were.
"$postsan" link -q -- gcc -w -g -O2 "${parts[@]}" -o app
mv app first
mkdir 'odd, place'
TMPDIR="$PWD/odd, place" "$postsan" link -q --exact --require cells -- gcc -w "${parts[@]}" -o app
TMPDIR="$PWD/odd, place" "$postsan" link -q -- gcc -w -g -O2 "${parts[@]}" -o app
cmp first app

expect_status 0 "$postsan" link --explain='c*s' -- gcc "${inputs[@]}" -o app
expect_text out 'cells .* protected +moved +redzone +exact'
expect_no_text out below

# An option that is wrong for any file is refused before the last output is lost.
cp app good
while IFS='|' read -r options complaint; do
    read -ra words <<<"$options"
    expect_refusal "$complaint" link "${words[@]}" -- gcc "${inputs[@]}" -o app
    cmp app good
done <<'END'
--runtime bogus|no runtime is named 'bogus'
--guard-side before|add --runtime guard
--runtime trap --runtime-path main.o|loads no library
--runtime-path absent.so|absent.so: cannot open
--debug-file absent.debug|absent.debug: cannot open
END

# Whatever goes wrong, no output remains for make to take as finished.
rm app
expect_refusal 'no-such-compiler: cannot run' link -- no-such-compiler main.o
expect_refusal 'true: not gcc, clang, nvcc or a linker.*running it once with -###' link -- true main.o
expect_refusal 'cannot see into a shell' link -- sh -c 'gcc main.o'
expect_refusal 'give a link command' link --
expect_refusal 'not a shared ASan library' link --runtime asan --runtime-path main.o -- gcc "${inputs[@]}" -o app
expect_status 1 "$postsan" link -q --require absent -- gcc "${inputs[@]}" -o app
expect_no_text out .
expect_text err "no global matches 'absent'"
expect_text err 'app: removed'
[[ ! -e app ]] || fail 'an unmet --require left its output'

# Ended while the linker runs, it clears up, and what was linked looks older than its inputs.
cat >ending <<'END'
#!/bin/sh
case "$*" in *-Map=*) kill -TERM $PPID ;; esac
exec gcc "$@"
END
chmod +x ending
expect_status 143 "$postsan" link -- ./ending "${inputs[@]}" -o app
[[ app -ot main.o ]] || fail 'an interrupted link looks finished'
expect_equal "$(ls -A "$TMPDIR")" ''
