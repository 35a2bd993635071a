#!/bin/bash
# The HTML page under a real pointer and keyboard: zoom, search, focus, history, and what is clipped.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"
. "$root/tests/lib/page.sh"
need node g++ nm strip

# report OUT STATUS POSTSAN_ARGUMENTS...
report() {
    expect_status "$2" "$postsan" "${@:3}" --format html
    mv out "$1"
}

library() {
    g++ -std=c++17 -shared -fPIC -fno-toplevel-reorder "$objects/layout/page.cpp" "${@:2}" -o "$1"
}
library old -Wl,-soname,libsample.so.1
library new -Wl,-soname,libsample.so.2 -DTABLE=64
strip new -o stripped
"$postsan" layout --format json old >brief.json
report grown.html 1 diff old new
report stripped.html 1 diff old stripped
report brief.html 1 diff brief.json new

library high -Wl,-Ttext-segment=0xffffffff80000000
library higher -Wl,-Ttext-segment=0xffffffff90000000
report high.html 1 diff --record small_records=4 high higher

library guarded -fsanitize=address
nm guarded >guarded.nm
report guarded.html 0 layout guarded

hip_library padded.so padded
hip_library relinked.so padded -Wl,-z,now
report both-padded.html 1 diff padded.so relinked.so
report same-padded.html 0 diff padded.so padded.so

# With no page kept in memory, Back loads it anew, as it does once the browser has dropped it.
HOME=$tmp expect_status 0 node "$objects/layout/page-use.js" "${chromium_flags[@]}" \
    --disable-features=BackForwardCache
expect_text out '^9 checks ran$'
