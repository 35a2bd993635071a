#!/bin/bash
# A rewritten program from nvcc keeps its wrappers packed, and reports a host overflow.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/programs.sh"

PATH+=:/usr/local/cuda/bin
need nvcc jq
for unit in 1 2 3; do
    nvcc -O2 -DUNIT=$unit -c "$objects/real/kernels.cu" -o $unit.o
done
nvcc ./*.o -o app
rewrite app
expect_json app.json '[".nvFatBinSegment", ".nv_fatbin"] - [.kept_sections[].name] == []'
# The CUDA driver maps memory where ASan would keep a gap.
export ASAN_OPTIONS=protect_shadow_gap=0
expect_same app
expect_bugs "$objects/real/kernels.cu" app
expect_status 0 "$postsan" verify app.san --against app
expect_text out '\.nvFatBinSegment +[3-9] x CUDA wrapper, stride 24$'

# Through link, from objects and from sources, the program's own globals move on exact evidence.
for unit in 1 2 3; do
    printf '#define UNIT %d\n#include "%s"\n' $unit "$objects/real/kernels.cu" >$unit.cu
    "$postsan" link -- nvcc -O2 -Xcompiler -fdata-sections -c $unit.cu
done
printf '#!/bin/sh\nexec nvcc "$@"\n' >gpucc
chmod +x gpucc
while read -ra command; do
    expect_status 0 "$postsan" link --exact --require samples --explain=samples --format json -- "${command[@]}"
    expect_no_text err .
    expect_json out '.globals[0].placement == "moved"'
    expect_equal "$(./app.san)" "$(./app)"
    expect_bugs "$objects/real/kernels.cu" app
    expect_status 0 "$postsan" verify app.san
    rm app.san
done <<'END'
nvcc 1.o 2.o 3.o -o app.san
nvcc -O2 -rdc=true 1.cu 2.cu 3.cu --output-file=app.san
./gpucc 1.o 2.o 3.o -Xlinker -z,now,-S --linker-options=-Map=app.map -o app.san
END
expect_text app.map '\.bss\.samples'
"$postsan" link -- nvcc 1.o 2.o 3.o -Xcompiler=-s,-O1 -o app.san
expect_bugs "$objects/real/kernels.cu" app
expect_no_text <(readelf -S app.san) '\.symtab'
expect_status 0 "$postsan" link -- nvcc -lib 2.o 3.o -o libkernels.a
expect_equal "$(ar t libkernels.a | xargs)" '2.o 3.o'
expect_refusal 'before it is protected' link -- nvcc -run 1.o 2.o 3.o
