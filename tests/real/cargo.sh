#!/bin/bash
# By the manual's recipe, a crate with a build script and a procedural macro passes its tests.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/link.sh"

need cargo
put_on_path
cp -r "$objects/real/crate" .
cd crate
export CARGO_NET_OFFLINE=true
expect_status 0 bash -ec "$(recipe link.md Cargo)"
expect_equal "$(grep -c '^test result: ok. 1 passed' out)" 2
for file in target/debug/deps/libsquares-*.so target/debug/build/slots-*/build-script-build; do
    expect_text <(readelf -n "$file") postsan
done

eval "$(recipe link.md Cargo | grep '^export')"
for profile in dev:debug release:release; do
    expect_status 0 cargo build --profile "${profile%:*}"
    expect_no_text err postsan:
    expect_equal "$("target/${profile#*:}/slots")" 49
    expect_report "global variable 'slots::SLOTS" "target/${profile#*:}/slots" overflow
done
