#!/bin/bash
# Globals that share a section anchor, or that clang merged, stay in place or move as one.
# SEEDS chooses other generated programs, as in SEEDS="$(seq 100)".
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/aarch64.sh"

need python3
use_runtime trap
for compiler in cross_gcc cross_clang; do
    $compiler -O3 -fno-data-sections "$fixtures/anchored.c" -o app
    rewrite app
    expect_same app
    expect_global app first '.placement == "in-place" and .reason.code == "unproven"'
    expect_report "0 bytes after global variable '(first|second|wide|tail)'" ./app.san 1 2 3
done

# A link shows where each input section starts and ends, so one with no unnamed data moves whole.
for compiler in aarch64-linux-gnu-gcc 'clang --target=aarch64-linux-gnu -fuse-ld=lld'; do
    read -ra command <<<"$compiler -w"
    "${command[@]}" -O3 -c "$fixtures/anchored.c"
    "${command[@]}" anchored.o -o app
    expect_status 0 "$postsan" link --runtime trap --explain -- "${command[@]}" anchored.o -o app.san
    expect_text out '^  first .* moved +(redzone,)?index,pointer,libc +inferred +section-anchor'
    expect_text out '^section-anchor: .*-fdata-sections'
    expect_same app
    expect_report "0 bytes after global variable '(first|second|wide|tail)'" ./app.san 1 2 3
done

aarch64-linux-gnu-gcc -O2 -c "$fixtures/anchored.c"
expect_status 0 "$postsan" link --runtime trap --explain=weights --format json -- \
    aarch64-linux-gnu-gcc anchored.o -o linked
expect_json out '.globals[0] | .placement == "in-place" and .reason.code == "anchor-unnamed"'

# The large model takes its anchors from literal pools.
cross_gcc -O2 -fno-data-sections -mcmodel=large -fno-pie -no-pie "$fixtures/anchored.c" -o app
rewrite app
expect_same app

# With -fdata-sections too, each has a redzone of its own.
aarch64-linux-gnu-gcc -O2 -fdata-sections -c "$fixtures/anchored.c"
expect_status 0 "$postsan" link --runtime trap --format json -- aarch64-linux-gnu-gcc anchored.o -o linked
expect_json out '.totals | .grouped == 0 and .inferred == 0'
expect_report "0 bytes after global variable '(first|second|wide|tail)'" ./linked 1 2 3

aarch64-linux-gnu-gcc anchored.o -o bare
rewrite bare
expect_json bare.json '.totals.moved == 0'
expect_same bare

builds=(
    'cross_gcc -O2'
    'cross_gcc -O2 -fno-data-sections'
    'cross_gcc -Os -fno-data-sections -fno-pie -no-pie'
    'cross_clang -O2'
    'cross_clang -Oz -fno-data-sections'
    'cross_clang -O3 -fno-data-sections -fno-pie -no-pie'
)
for seed in ${SEEDS:-0 1 2 3 4 5}; do
    read -ra build <<<"${builds[seed % ${#builds[@]}]} -w"
    echo "seed $seed by ${build[*]}" >&2
    python3 "$root/tests/generators/globals.py" "$seed" source
    "${build[@]}" source/*.c -o app
    rewrite app
    expect_same app
done
