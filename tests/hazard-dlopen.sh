#!/bin/bash
# dlopen still searches its caller's RUNPATH, though ASan's wrapper would make itself the caller.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

hazards=$objects/hazards
# shellcheck disable=SC2016
runpath=('-Wl,--enable-new-dtags' -Xlinker -rpath -Xlinker '$ORIGIN/plugins')
mkdir -p lib/plugins plugins
gcc -O2 -fPIC -shared "$objects/library/plugin.c" -o plugins/libplugin.so

# From an executable.
gcc -O2 "$hazards/main.c" "$hazards/opener.c" "${runpath[@]}" -o program
rewrite program
expect_same program

# From a plain library in a rewritten executable.
mv plugins/libplugin.so lib/plugins
gcc -O2 -fPIC -shared "$hazards/opener.c" "${runpath[@]}" -o lib/opener.so
gcc -O2 "$hazards/main.c" lib/opener.so -o program
rewrite program
expect_same program

# From a rewritten library, in either kind of executable.
expect_status 0 "$postsan" rewrite --runtime asan --in-place lib/opener.so
read -ra host < <(grep LD_PRELOAD out)
./program.san | diff expected -
env "${host[@]}" ./program | diff expected -
