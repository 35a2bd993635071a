#!/bin/bash
# A tree is searched for binaries, and one unreadable file hides no finding in another.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/offload.sh"

mkdir -p tree/{lib/deep,share,empty}
hip_library tree/lib/good.so good
echo 'MZ is how this text starts' >tree/share/notes
printf '\xca\xfe\xba\xbe\0\0\0\x3d' >tree/share/Java.class
touch tree/share/nothing
mkfifo tree/share/pipe
ln -s .. tree/lib/loop
ln -s missing tree/lib/dangling
ln -s good.so tree/lib/good.so.1
expect_status 0 "$postsan" verify tree
expect_equal "$(cat out err)" '1 binary checked, 0 with findings; 3 other files skipped'
expect_refusal 'nothing was checked' verify tree/empty

# A name from the disk cannot steer the terminal.
hip_library tree/lib/deep/$'pad\e[2Jded.so' padded
expect_status 1 "$postsan" verify tree
expect_text out '^tree/lib/deep/pad\\x1b\[2Jded.so .*1 finding'
expect_no_text out $'good.so|\e'

head -c 100 tree/lib/good.so >tree/lib/cut.so
expect_status 2 "$postsan" verify --format json tree absent
expect_json out '.findings == 1 and (.binaries | length) == 2 and
    [.failures[].path] == ["tree/lib/cut.so", "absent"]'
expect_text err 'cut.so: damaged ELF file'

# What is named must be a binary, and may be a link to one.
expect_status 0 "$postsan" verify tree/lib/good.so.1
expect_refusal 'not an ELF, PE or Mach-O file' verify tree/share/notes
expect_refusal 'not a regular file' verify tree/share/pipe
expect_refusal 'absent: cannot open' verify absent
