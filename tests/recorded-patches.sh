#!/bin/bash
# A function that the program patches runs in place. One that a table only names is checked.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq clang clang++
for section in 'keys,\"aw\"' .data .rodata; do
    for form in -DRELATIVE -DABSOLUTE; do
        [[ $section$form != .rodata-DABSOLUTE ]] || continue
        gcc -O2 "$form" -DSECTION="\"$section\"" "$objects/hazards/static-key.c" -o app
        rewrite app
        expect_same app
        expect_text out '^0 1$'
        expect_status 0 "$postsan" explain app
        expect_text out 'is_on.*address-recorded'
    done
done
rewrite_linked app -- gcc -O2 "$objects/hazards/static-key.c"
expect_same app

clang++ -O2 -fxray-instrument "$objects/hazards/xray.cpp" -o app
rewrite app
expect_same app
expect_text out '^0 2$'

cat >named.c <<'END'
int table[10];
void __sanitizer_cov_8bit_counters_init(char *start, char *end) {}
void __sanitizer_cov_pcs_init(long *start, long *end) {}
int main(int argc, char **argv) { return argc > 1 ? table[argc + 8]++ : 0; }
END
clang -O0 -fsanitize-coverage=inline-8bit-counters,pc-table -c named.c
gcc named.o -o app
rewrite app
expect_report global-buffer-overflow ./app.san bug
