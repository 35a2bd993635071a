#!/bin/bash
# What cannot be rewritten gets one line with the cause and the remedy, and no output.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

source=$programs/flow.c
gcc -O2 "$source" -o app
gcc -O2 -c "$source" -o object.o
objcopy --only-keep-debug app debug
head -c 3000 app >truncated
head -c 40 app >stub
echo '#!/bin/sh' >script
touch empty
mkdir folder
cp app foreign
printf '\363\0' | dd of=foreign bs=1 seek=18 conv=notrunc status=none # EM_RISCV
echo go >words
objcopy --add-section .go.buildinfo=words app go
rewrite app

while read -r file reason; do
    expect_refusal "^postsan: $file: .*$reason" rewrite "$file" -o output
done <<'END'
missing No such file
folder
empty not an ELF
script not an ELF
stub
truncated truncated
object.o link it first
debug a debug file
foreign architecture
go Go program
app.san already rewritten
END

printf '%s\n' '.section .eh_frame,"aw",@progbits' .text '.globl main' main: .cfi_startproc \
    '.cfi_personality 0, abort' ret .cfi_endproc | gcc -x assembler - -z noexecstack -o absolute
expect_refusal 'relocates its \.eh_frame' rewrite absolute -o output
gcc -O2 -no-pie -Wl,-Ttext-segment=0x7d000000 "$source" -o high
expect_refusal 'its segments end at 2.0 GiB' rewrite high -o output
expect_refusal 'No such file' rewrite app -o nowhere/output
expect_refusal 'not a shared ASan library' rewrite app -o output --runtime-path app
expect_refusal "no runtime is named 'msan'" rewrite app -o output --runtime msan
expect_status 2 "$postsan" rewrite app
expect_text err 'either -o OUT or --in-place'

# A failure leaves an older output as it was.
cp app.san older
expect_status 2 "$postsan" rewrite truncated -o app.san
cmp app.san older
