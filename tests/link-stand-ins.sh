#!/bin/bash
# postsan-cc, postsan-c++ and postsan-ld take no arguments of their own, and read the environment.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/link.sh"
need cc c++ clang ld.gold jq
put_on_path

postsan-cc -w -O2 -c "${parts[@]}"
POSTSAN_LINK_OPTIONS='--exact --require cells' expect_status 0 postsan-cc ./*.o -o app
expect_equal "$(cat out err)" ''
expect_protected ./app
expect_equal "$(postsan-cc --version)" "$(cc --version)"
postsan-c++ -O1 "$objects/link/streams.cpp" -o streams
expect_report "global variable 'widths'" ./streams one two

# The user's choice of sections stands, and assembly draws no warning.
postsan-cc -w -fno-data-sections -c "${parts[1]}" -o packed.obj
expect_no_text packed.obj '\.bss\.cells'
touch empty.s
POSTSAN_CC='clang -Werror' postsan-cc -c empty.s -o empty.obj

# Options may be quoted, and their globs are not the shell's.
echo global:cells >'my list'
POSTSAN_LINK_OPTIONS="--format json --ignorelist 'my list' --require *" expect_status 1 postsan-cc ./*.o -o app
expect_json out '.unmet | any(.pattern == "*" and (.message | test("cells.*my list:1")))'

# As Bazel runs it: under another name, with a bare environment and a file of parameters.
ln -s "$(command -v postsan-cc)" gcc-wrapper
printf '%s\n' -o app -fuse-ld=gold -Wl,-S -Wl,--gc-sections main.o \
    -Wl,--start-lib stack.o letters.o -Wl,--end-lib >app.params
env -i PATH=/usr/bin:/bin ./gcc-wrapper @app.params
expect_protected ./app

rm app
clang --ld-path="$(command -v postsan-ld)" -w -O2 -fdata-sections "${parts[@]}" -o app
expect_protected ./app

POSTSAN_CC=postsan-cc expect_status 2 postsan-cc -c "${parts[1]}"
expect_text err 'set POSTSAN_CC to the real tool'
