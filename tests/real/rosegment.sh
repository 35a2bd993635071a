#!/bin/bash
# What a recent GNU ld lays out with --rosegment is rewritten, and survives packaging.
. "$(dirname "$0")/../lib/common.sh"
. "$root/scripts/lib/sources.sh"

need micromamba
once "$cache/binutils" micromamba create -q -y -p "$cache/binutils/env" -c conda-forge \
    'binutils_impl_linux-64>=2.43'
ln -s "$cache/binutils/env/bin/x86_64-conda-linux-gnu-ld" ld
CODE_FIRST="-B$PWD -Wl,--rosegment,-z,separate-code" "$root/tests/loading-headers.sh"
