#!/bin/bash
# A stripped file gets names from .gnu_debugdata, or from a debuginfod server if one is set.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/tools.sh"

need jq xz python3
gcc -O2 -g -Wl,--build-id "$objects/stripped/heap.c" -o full
objcopy --only-keep-debug full full.debug
strip full -o bare

objcopy --strip-debug full.debug mini
xz mini
objcopy --add-section .gnu_debugdata=mini.xz bare packed
rewrite packed 2>err
expect_no_text err .
expect_status 1 ./packed.san called
expect_text err '#0 .* in fill'
head -c 200 mini.xz >cut.xz
objcopy --add-section .gnu_debugdata=cut.xz bare damaged
rewrite damaged 2>err
expect_text err 'warning: damaged: its .gnu_debugdata is not used'
expect_same damaged

mkdir -p "served/buildid/$(build_id full)"
cp full.debug "served/buildid/$(build_id full)/debuginfo"
mkfifo started
python3 -u -m http.server --bind 127.0.0.1 --directory served 0 >started 2>requests &
server=$!
trap 'kill $server; rm -rf "$tmp"' EXIT
exec 3<started
read -r _ _ _ _ _ port _ <&3
export DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1

for urls in '-u DEBUGINFOD_URLS' DEBUGINFOD_URLS=; do
    # shellcheck disable=SC2086 # An option and its argument.
    expect_status 0 env $urls "$postsan" explain --format json bare
    expect_json out .stripped
done
export DEBUGINFOD_URLS=http://127.0.0.1:$port
rewrite full
rewrite bare --debug-file full.debug
expect_no_text requests .

rewrite bare
expect_json bare.json '.stripped | not'
expect_text requests "GET /buildid/$(build_id full)/debuginfo"
expect_status 1 ./bare.san called
expect_text err '#0 .* in fill.* .*heap\.c:[0-9]+'

# A file that the server lacks is no trouble, and a wrong answer is not used.
gcc -O1 -s -Wl,--build-id "$objects/stripped/heap.c" -o unknown
rewrite unknown 2>err
expect_no_text err .
gcc -O0 -s -Wl,--build-id "$objects/stripped/heap.c" -o other
cp -r "served/buildid/$(build_id full)" "served/buildid/$(build_id other)"
rewrite other 2>err
expect_text err 'warning: .*the build IDs differ'
expect_json other.json .stripped
