#!/bin/bash
# An indexed base that lies before its table makes no report and no wrong result, whatever it
# falls on.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

# check MACRO...: see bases.S.
check() {
    echo "$*" >&2
    for evidence in '' -Wl,--emit-relocs; do
        gcc -O2 "${@/#/-D}" $evidence "$objects"/owners/bases.{c,S} -o app
        rewrite app
        expect_same app
    done
}

check DECOY=1024 BIAS=512 WIDTH=2 SHIFT=55
check DECOY=1024 BIAS=512 WIDTH=2 SHIFT=55 NO_SIZE # As in GMP's mpn_invert_limb.
check DECOY=1024 BIAS=512 WIDTH=2 SHIFT=55 NO_SYMBOL
check DECOY=512 BIAS=512 WIDTH=2 SHIFT=55
check DECOY=4096 BIAS=2048 WIDTH=2 SHIFT=53
check DECOY=4096 BIAS=4096 WIDTH=2 SHIFT=52
check DECOY=4096 BIAS=2048 WIDTH=2 SHIFT=53 HAS_USER
check DECOY=1024 BIAS=400 WIDTH=4
check DECOY=1024 BIAS=388 WIDTH=4 HAS_USER
check DECOY=97 BIAS=97 RANGE_CHECK
check DECOY=8 BIAS=8 WIDTH=8
check AMONG_STRINGS BIAS=110
check AMONG_STRINGS BIAS=4 LOOP_LIMIT
check DECOY=8 ON_FUNCTION
check DECOY=8 BIAS=7880 WIDTH=4 RANGE_CHECK # Outside all data.
