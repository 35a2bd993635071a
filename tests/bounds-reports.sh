#!/bin/bash
# A bounds failure reads like any other report, and says how to silence what was inferred.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/bounds.sh"

for route in direct callee-walks libc-range; do
    gcc -O2 -w -U_FORTIFY_SOURCE "$bounds/adjoining/$route.c" -o program
    for name in asan trap; do
        echo "$route for $name" >&2
        use_runtime $name
        rewrite program
        expect_report "0 bytes (after|to the right of) global variable 'middle'" ./program.san over
        expect_no_text err "'(low|high)'|unknown-crash"
        if [[ $name == asan ]]; then
            expect_text err 'ERROR: AddressSanitizer: global-buffer-overflow'
            expect_text err '^ +#1 0x'
        fi
        expect_text err "means 'middle' was inferred"
        expect_text err "'global:' entry in an --ignorelist, or with --exact"

        echo 'global:middle' >list
        for silencer in --exact --ignorelist=list; do
            rewrite program $silencer
            expect_same program over
        done

        # An entry for another global silences nothing.
        echo 'global:absent' >list
        rewrite program --ignorelist=list
        expect_report "global variable 'middle'" ./program.san over
    done
done

# ASan knows every global, with a redzone or without.
use_runtime asan
gcc -O2 "$bounds/located.c" -o program
rewrite program
expect_status 0 ./program.san
diff - out <<'END'
global low 32
global middle 32
global high 32
global odd 5
global constant 6
global relocated 16
global scalar 4
END
