#!/bin/bash
# A counted loop's ranges are tested once, and each overflow is still reported as without that.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need clang objdump
source=$programs/loops.c

# The first lines of a report, less what differs between two runs.
report() {
    ASAN_OPTIONS=symbolize=0 "$@" >/dev/null 2>err || true
    sed -nE 's/0x[0-9a-f]+//g; /^(READ|WRITE| is located|postsan: [RW])/p' err | paste -sd' '
}

for build in 'gcc -O2' 'gcc -O1 -fno-pie -no-pie' 'gcc -O3' 'clang -O1' 'clang -O2 -fno-vectorize'; do
    read -ra words <<<"$build"
    echo "$build" >&2
    "${words[@]}" -fdata-sections "$source" -o program
    for way in asan trap link; do
        for optimize in '' --no-optimize; do
            if [[ $way == link ]]; then
                "$postsan" link $optimize -- "${words[@]}" -fdata-sections "$source" -o program.san
            else
                rewrite program --runtime $way $optimize
            fi
            expect_same program
            while read -r word; do
                echo "$word: $(report ./program.san "$word" 2>/dev/null)"
            done < <(sed -n 's|^ *// bug \([a-z]*\):.*|\1|p' "$source") >"reports$optimize"
            objdump -d program.san >"code$optimize"
        done
        diff reports--no-optimize reports
        expect_text code 'movb +[$]0x0,-0x78\(%rsp\)'
        expect_no_text code--no-optimize 'movb +[$]0x0,-0x78\(%rsp\)'
    done
    # Through link, none is missed.
    expect_no_text reports ': $'
done
check_program "$source" gcc -O2
check_linked "$objects/poisoned-arena.c" gcc -O1
