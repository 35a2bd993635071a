#!/bin/bash
# Generated programs print the same after a rewrite, and each array that is called protected has
# its overflow reported.
# SEEDS chooses other programs, as in SEEDS="$(seq 100)".
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need python3 jq clang ld.gold ld.lld ld.mold
builds=(
    'gcc -O2'
    'clang -O2 -fuse-ld=lld'
    'gcc -O3 -fno-pie -no-pie -Wl,--emit-relocs'
    'clang -O1 -fno-pie -no-pie -fuse-ld=lld -Wl,--emit-relocs'
    'gcc -O0 -fuse-ld=gold'
    'gcc -Os -fuse-ld=mold -Wl,--emit-relocs'
    'clang -Os'
)

# generate SEED [--ambiguous]: writes source/*.c, and sets `build` to its compiler.
generate() {
    read -ra build <<<"${builds[$1 % ${#builds[@]}]} -w"
    echo "seed $* by ${build[*]}" >&2
    python3 "$root/tests/generators/globals.py" "$@" source
}

# check_claims [OPTIONS...]: rewrites `app` and overflows each array, which must be reported if it
# is said to be protected.
check_claims() {
    local name state report
    rewrite app "$@"
    expect_same app
    "$postsan" explain --format json "$@" app 'array*' >arrays.json
    while read -r name state; do
        report="0 bytes (after|to the right of) global variable '$name'"
        if [[ $state == protected ]]; then
            expect_report "$report" ./app.san "$name"
        else
            ASAN_OPTIONS=symbolize=0 ./app.san "$name" >out 2>err || true
        fi
        reported=$((reported + $(grep -cE "$report" err || true)))
    done < <(jq -r '.globals[] | "\(.name) \(.state)"' arrays.json)
    ((planted += $(grep -c '// bug' source/main.c)))
}

reported=0 planted=0
for seed in ${SEEDS:-0 1 2 3 4 5 6}; do
    generate "$seed"
    "${build[@]}" source/*.c -o app
    check_claims
done
# These programs are far denser in end pointers and biased bases than real ones.
((4 * reported >= 3 * planted)) || fail "only $reported of $planted overflows are reported"

for seed in ${SEEDS:-7 8 9}; do
    generate "$seed" --ambiguous
    "${build[@]}" -Wl,--emit-relocs source/*.c -o app
    check_claims
    check_claims --exact

    # With the link's evidence all have a redzone, unless clang reaches them by a relative table.
    [[ ${build[0]} == gcc ]] || build+=(-fno-pie -no-pie)
    "$postsan" link -q --exact -- "${build[@]}" -fdata-sections source/*.c -o app.san
    expect_same app
    expect_bugs source/main.c app
done
