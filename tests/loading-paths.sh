#!/bin/bash
# The output finds the libraries that the input did, and ASan's by its soname.
# shellcheck disable=SC2016
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

# library PATH ANSWER
library() {
    mkdir -p "$(dirname "$1")"
    echo "int answer(void) { return $2; }" | gcc -xc - -fPIC -shared -Wl,-soname,libanswer.so -o "$1"
}

search_path() {
    readelf -d "$1" | sed -n 's/.*(R.*PATH).*\[\(.*\)\]/\1/p'
}

library tree/lib/libanswer.so 42
library system/libanswer.so 1
mkdir tree/bin elsewhere
echo 'int answer(void); int main(void) { return answer(); }' >main.c
for tags in enable disable; do
    gcc main.c tree/lib/libanswer.so "-Wl,--$tags-new-dtags" \
        -Xlinker -rpath -Xlinker '${ORIGIN}/../lib'":$PWD/system" -o tree/bin/app
    ln -sf ../tree/bin/app elsewhere/link
    for input in tree/bin/app elsewhere/link; do
        expect_status 0 "$postsan" rewrite $input -o elsewhere/app
        expect_text err 'by \$ORIGIN'
        expect_status 42 elsewhere/app
    done
done

# Beside the input, and in a copy of its tree, nothing is added.
cp -r tree copy
for output in tree/bin/app.san copy/bin/app; do
    expect_status 0 "$postsan" rewrite tree/bin/app -o $output
    expect_no_text err .
    expect_equal "$(search_path $output)" "$(search_path tree/bin/app)"
done

# A library that is rewritten into the new tree comes first, but a stranger of that name does not.
mkdir -p new/{bin,lib}
expect_status 0 "$postsan" rewrite tree/bin/app -o new/bin/app
expect_status 0 "$postsan" rewrite tree/lib/libanswer.so -o new/lib/libanswer.so
ldd new/bin/app >out
expect_text out 'new/bin/../lib/libanswer.so'
library new/lib/libanswer.so 2
expect_status 0 "$postsan" rewrite tree/bin/app -o new/bin/app
expect_status 42 new/bin/app

mv tree odd:tree
expect_refusal "write the output beside it" rewrite odd:tree/bin/app -o app

gcc -O2 "$programs/fenced.c" -o fenced
mkdir private
cp "$(gcc -print-file-name=libasan.so.8)" private
rewrite fenced --runtime-path "$(gcc -print-file-name=libasan.so)"
expect_equal "$(search_path fenced.san)" ''
rewrite fenced --runtime-path private/libasan.so.8
ldd fenced.san >out
expect_text out 'private/libasan.so.8'
mv private gone
expect_same fenced
expect_report "global variable 'counts'" ./fenced.san data

# A folder that would hide one of the system's libraries stays out of the search path.
library gone/libm.so.6 3
rewrite fenced --runtime-path gone/libasan.so.8 2>err
expect_text err 'from this path alone'
expect_same fenced
