#!/bin/bash
# gdb walks the stack of a program whose rewritten library has only data, as libicudata has.
. "$(dirname "$0")/lib/common.sh"

need gdb
echo 'const int data[64] = {1};' >data.c
echo 'extern const int data[]; int main(void) { return data[0] - 1; }' >main.c
gcc -g -shared -fPIC -nostdlib -Wl,-z,noseparate-code data.c -o data.so
expect_no_text <(readelf -SW data.so) ' \.text'
gcc -g main.c ./data.so -o program
"$postsan" rewrite --in-place data.so --runtime trap >out
for edit in true strip; do
    $edit data.so
    expect_status 0 gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break exit' -ex run \
        -ex backtrace ./program
    expect_no_text err 'sect_index|internal-error'
    expect_text out '^#[1-9].* _start'
done
