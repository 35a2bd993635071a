#!/bin/bash
# --require fails while code that uses the global is unchecked, and a report says how to silence it.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/link.sh"
need gcc jq

for flags in '-fpie -pie' '-fno-pie -no-pie'; do
    read -ra link <<<"gcc -w -O2 $flags ${parts[*]} -o app"
    echo fun:count_letters >list
    expect_status 0 "$postsan" link --ignorelist list --require public_table -- "${link[@]}"
    expect_status 1 "$postsan" link --ignorelist list --require counts -- "${link[@]}"
    expect_text err "'counts' is protected: yet 'count_letters' uses it unchecked, since list:1 names it"
done

# Room for a patch costs a function its checks. Without any checks, only protection is asked for.
expect_status 1 "$postsan" link --require counts -- "${link[@]}" -fpatchable-function-entry=5
expect_text err "yet 'count_letters' uses it unchecked"
expect_status 0 "$postsan" link --require counts --runtime guard -- "${link[@]}" -fpatchable-function-entry=5
# The compiler's checks are as good.
gcc -w -O2 -fsanitize=address -c -x c - -o reader.o <<<'extern int public_table[]; int get(int i) { return public_table[i]; }'
expect_status 0 "$postsan" link --require public_table -- "${link[@]}" reader.o -lasan

"$postsan" link -- "${link[@]}"
echo interceptor_via_fun:main >suppressions
ASAN_OPTIONS=suppressions=suppressions expect_report "suppression files do not reach postsan's checks" ./app public
grep -o "global:[a-z_]*" err >list
"$postsan" link --ignorelist list -- "${link[@]}"
./app public >out 2>err || true
expect_no_text err .
expect_report "'global:cells' or 'fun:FUNCTION'" ./app stack
