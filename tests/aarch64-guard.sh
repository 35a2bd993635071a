#!/bin/bash
# Guard pages work for AArch64 programs that use the C library, static ones too.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/aarch64.sh"

use_runtime guard data # qemu does not tell a write from a read.
check_linked "$programs/fenced.c" clang --target=aarch64-linux-gnu -fuse-ld=lld -O2
check_linked "$programs/fenced.c" aarch64-linux-gnu-gcc -O2 -mbranch-protection=standard
expect_report "0 bytes after global variable 'counts'" ./program.san data
check_linked "$programs/fenced.c" aarch64-linux-gnu-gcc -O2 -static -fno-pie
