#!/bin/bash
# Padding, and scalars that no checked access reaches, become redzones. Sets get none, nor bounds.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
. "$root/tests/lib/bounds.sh"

# expect_globals JQ_FILTER [OPTIONS...]: of what `explain` says of program's globals, by name.
expect_globals() {
    expect_status 0 "$postsan" explain --format json --runtime "$runtime" "${@:2}" program
    expect_json out ".globals | INDEX(.name) | $1"
}

check_in_place 'asan trap' "$bounds/sets.c" gcc -O2
expect_globals '[.[] | select(.name | test("^(step|item)_"))] |
    length == 6 and all(.state == "pinned" and .catches == [] and .redzone == 0 and (.lent | not))'

check_in_place 'trap asan' "$bounds/free-bytes.c" gcc -O2 -fno-toplevel-reorder -malign-data=abi
expect_globals '[.padded, .tight, .closed | [.state, .redzone]] ==
    [["protected", 12], ["protected", 8], ["pinned", 0]]'
expect_globals '[.lent, .also_lent, .taken, .margin | .lent] == [true, true, false, false]'
expect_status 0 "$postsan" verify program.san --against program

# That a scalar's address is never taken is an inference. Padding needs none.
expect_report "means 'tight' was inferred" ./program.san tight
expect_report "global variable 'padded'" ./program.san padded
expect_no_text err inferred
expect_globals 'all(.lent | not) and .padded.catches == ["redzone"] and .tight.catches == []' --exact

# Memcheck sees direct accesses too, so it gets the padding alone.
use_runtime valgrind tight
rewrite program
expect_same program
expect_report 'Invalid write of size 1' ./program.san padded
expect_globals 'all(.lent | not) and .padded.catches == ["redzone"] and .tight.catches == []'
