#!/bin/bash
# --exact, --require and --redzone, what --emit-relocs adds, and what a report says of inference.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need jq ld.gold ld.lld ld.mold
build=(gcc -O2 -g -fno-toplevel-reorder "$objects/owners/doubts.c")
advice="compile with -fdata-sections and link through 'postsan link'"
"${build[@]}" -o plain
rewrite plain --exact
expect_json plain.json '.totals | .moved + .grouped + .inferred + .bounded == 0'
expect_same plain

for linker in bfd gold lld mold; do
    for mode in '-fPIE -pie' '-fno-pie -no-pie'; do
        echo "$linker $mode" >&2
        # shellcheck disable=SC2086
        "${build[@]}" -fuse-ld=$linker $mode -Wl,--emit-relocs -o app
        rewrite app
        expect_same app
        expect_report "global variable 'shared'" ./app.san shared
        # mold lists an executable's globals as locals, so any of them could be a static.
        [[ $linker == mold ]] || expect_no_text err 'inferred'
        expect_report "global variable 'alone'" ./app.san alone
        expect_text err "'alone' was inferred"
        expect_text err "$advice"

        # The relocations describe addresses that have changed. Only the loader's remain.
        static_tables() { readelf -SW "$1" | grep ' RELA ' | grep -v ' [0-9a-f]\{2\} \+A' || true; }
        [[ -n $(static_tables app) ]] || fail 'the input has no static relocations'
        expect_equal "$(static_tables app.san)" ''
    done
done

"${build[@]}" -Wl,--emit-relocs -o app
rewrite app --exact
expect_json app.json '.totals.inferred == 0 and .totals.grouped == 0'
expect_same app
expect_report "global variable 'shared'" ./app.san shared
expect_status 0 "$postsan" explain --format json --exact app right
expect_json out '.globals[0] | .state == "pinned" and .catches == [] and .reason.code == "unproven"'

rewrite plain --runtime trap
./plain.san alone >out 2>err && fail 'the trap runtime missed an overflow'
expect_text err "'alone' was inferred"

# A stored pointer to the element before an array has no use that tells its owner.
cat >stack.c <<'EOF'
#include <stdio.h>
struct S { long key, value; } first[64] = {{1, 2}}, a[8] = {{3, 4}};
struct S *sp = a - 1;
int main(int argc, char **argv) { printf("%ld %ld\n", first[argc].key, sp[8 * argc - 7].value); }
EOF
gcc -O2 -w -fno-toplevel-reorder stack.c -Wl,--emit-relocs -o stack
rewrite stack --exact --require a
expect_same stack
expect_report "global variable 'a'" ./stack.san overflow

expect_status 0 "$postsan" rewrite app -o app.san --require 'sha*' --require alone
expect_status 1 "$postsan" rewrite app -o app.san --require 'sha*' --require '*t' --require entry
expect_text out "require is not met: 'right' is pinned"
expect_text out "require is not met: 'entry' is pinned"
expect_no_text out "'(shared|limit)'"
expect_status 1 "$postsan" explain --format json --exact --require left --require absent app
expect_json out '[.unmet[].pattern] == ["left", "absent"]'

# 772 bytes past the end is beyond the usual redzone.
rewrite app --redzone 1024
expect_same app
expect_report "772 bytes (after|to the right of) global variable 'shared'" ./app.san far
expect_status 0 "$postsan" explain --format json --redzone 1024 app
expect_json out '[.globals[] | select(.placement == "moved").redzone] | min >= 1024'
expect_status 0 "$postsan" explain --format json app
expect_json out '.globals | INDEX(.name) | .shared.redzone < 772'
echo 'char large[1024]; int main(int argc, char **argv) { return large[argc]; }' >large.c
gcc -O2 large.c -Wl,--emit-relocs -o large
expect_status 0 "$postsan" explain --format json large large
expect_json out '.globals[0].redzone >= 256'
expect_refusal '--redzone' rewrite app -o never --redzone wide
expect_refusal '--redzone' rewrite app -o never --redzone 99999999999

# With the checks off, no global that code indexes meets a requirement.
expect_status 0 "$postsan" explain plain --require alone
expect_status 1 "$postsan" explain plain --require alone --checks none
