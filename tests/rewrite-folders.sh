#!/bin/bash
# --in-place takes files and folders, and names the libraries that remain unchecked.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq
unset LD_LIBRARY_PATH
mkdir -p tree/{bin,lib} outside empty
echo 'int deep(void) { return 0; }' | gcc -shared -fPIC -x c - -o outside/libdeep.so
gcc -O2 -s -shared -fPIC "$objects/stripped/exported.c" -Wl,--no-as-needed -Loutside -ldeep \
    -Wl,-rpath,"$PWD/outside" -o tree/lib/libexported.so.1
ln -s libexported.so.1 tree/lib/libexported.so
echo 'int run(char **); int main(int argc, char **argv) { return run(argv); }' >host.c
# shellcheck disable=SC2016 # For the loader.
gcc host.c -Ltree/lib -lexported -Wl,-rpath,'$ORIGIN/../lib' -Wl,--no-as-needed -lm -o tree/bin/host
gcc -c host.c -o tree/lib/host.o
objcopy --only-keep-debug tree/bin/host tree/bin/host.debug
cp host.c tree
cp tree/bin/host tree/bin/privileged
chmod u+s tree/bin/privileged
objcopy --add-section .go.buildinfo=host.c tree/bin/host tree/bin/go
cp -a tree before

cp -a tree single
expect_status 0 "$postsan" rewrite --in-place single/bin/host
expect_text out '^Libraries that remain unchecked'
expect_text out "^  $(realpath single)/lib/libexported.so.1$"
rm single/lib/libexported.so*
cp before/bin/host single/bin/host
expect_status 0 "$postsan" rewrite --in-place single/bin/host
expect_text out '^  libexported.so \(not found\)$'

expect_status 0 "$postsan" rewrite --in-place --backup --format json tree
expect_json out '.kind == "rewrite-files" and .failures == [] and
    [.rewritten[] | [.path, .stripped]] == [["tree/bin/host", false], ["tree/lib/libexported.so.1", true]] and
    [.left[].path] == ["tree/bin/go", "tree/bin/privileged"] and
    ([.unchecked_libraries[] | sub(".*/"; "")] | sort) == ["libdeep.so", "libm.so.6"]'
for file in bin/{go,privileged,host.debug} lib/host.o host.c; do
    cmp "before/$file" "tree/$file"
done
[[ -u tree/bin/privileged && -L tree/lib/libexported.so ]]
expect_status 0 tree/bin/host
expect_report "global variable 'table'" tree/bin/host table

# A second run leaves the outputs and their backups alone.
expect_status 0 "$postsan" rewrite --in-place tree outside/libdeep.so tree/lib/libexported.so
expect_text out '^1 file rewritten, 7 left alone, 0 failed'
expect_text out 'tree/bin/host.orig: the backup'
expect_no_text out "^  /.*libdeep"
cmp before/bin/host tree/bin/host.orig

# One file's failure does not stop the rest.
cp -a before again
head -c 3000 before/bin/host >again/bin/cut
expect_status 2 "$postsan" rewrite --in-place missing again host.c
expect_text out '^2 files rewritten, 2 left alone, 3 failed'
expect_text err 'again/bin/cut: damaged'
expect_text err 'host.c: not an ELF'

cp -a before required
expect_status 1 "$postsan" rewrite --in-place --format json --require _IO_stdin_used --require absent required
expect_json out '[.unmet[].message | select(startswith("no global"))] == ["no global matches '"'absent'"'"]'
expect_refusal 'empty: holds no ELF' rewrite --in-place empty
expect_refusal 'several with --in-place' rewrite before/bin/host before/bin/go -o output
expect_refusal 'the C library' explain "$(gcc -print-file-name=libc.so.6)"
