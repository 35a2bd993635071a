#!/bin/bash
# The oracle passes postsan, and fails one that moves or bounds wrongly.
. "$(dirname "$0")/lib/common.sh"

need jq objdump
/usr/bin/python3 -c 'import elftools' || skip 'needs python3-pyelftools'

# In this order, with no padding between them.
cat >sample.c <<'END'
static long one[4] = {1}, two[4] = {2}, count = 3, three[3] = {4}, far[4] = {5};

/* A global, then bytes with no name that a pointer leads to. */
asm(".pushsection .data.mixed, \"aw\"; .balign 8; .type head, @object; .size head, 8;"
    "head: .quad 1f; 1: .quad 7; .popsection");

long *address_of_two(void) { return two; }

int main(int argc, char **argv)
{
    return one[argc]++ + two[argc]++ + count++ + three[argc]++ + far[argc]++ + !argv;
}
END

# damage FILE field|symbol NAME AMOUNT: adds to the operand of a function's first instruction, a lea,
# or to a symbol's value.
cat >damage <<'END'
#!/usr/bin/python3
import sys
from elftools.elf.elffile import ELFFile

path, what, name, amount = sys.argv[1:]
with open(path, "r+b") as stream:
    file = ELFFile(stream)
    table = file.get_section_by_name(".symtab")
    index, symbol = next(pair for pair in enumerate(table.iter_symbols()) if pair[1].name == name)
    offset = (table["sh_offset"] + 24 * index + 8 if what == "symbol"
              else next(file.address_offsets(symbol["st_value"] + 3)))
    stream.seek(offset)
    value = int.from_bytes(stream.read(4), "little") + int(amount)
    stream.seek(offset)
    stream.write((value % 2**32).to_bytes(4, "little"))
END

# postsan, with its report edited by the jq filter in EDIT, and its output damaged as DAMAGE says.
cat >faulty <<'END'
#!/bin/bash
set -eo pipefail
[[ $* != *'--format json'* ]] || { "$REAL" "$@" | jq "${EDIT:-.}"; exit; }
"$REAL" "$@"
[[ -z $DAMAGE ]] || "${0%/*}/damage" "${@: -1}" $DAMAGE
END
chmod +x damage faulty

flags='-O2 -fno-toplevel-reorder -fcf-protection=none -malign-data=abi'
oracle=("$root/scripts/oracle" --cc gcc --mode pie --keep kept sample.c)
faulty=(env "POSTSAN=$tmp/faulty" "REAL=$postsan")

# expect_damage_seen DAMAGE REGEX [FLAG]
expect_damage_seen() {
    expect_status 1 "${faulty[@]}" "DAMAGE=$1" "${oracle[@]}" --cflags="$flags ${3-}" --level link
    expect_text err "$2"
}

# claim STATUS NAME JSON [FLAG]: postsan claims this of one global, and nothing of the others.
claim() {
    local nothing='{placement: "in-place", redzone: 0, lent: false, bounded_references: []}'
    expect_status "$1" "${faulty[@]}" \
        "EDIT=.globals[] |= . + $nothing + if .name == \"$2\" then $3 else {} end" \
        "${oracle[@]}" --cflags="$flags ${4-}" --level symbols --verbose
}

# The columns are references, moved, wrong, bounds, trips, gives way, unjudged, arrays and shares.
some='[1-9][0-9]*'
expect_status 0 env "POSTSAN=$postsan" "${oracle[@]}" --cflags="$flags"
expect_text out "^all programs +symbols +$some +0 +0 +$some +0 "
expect_text out "^all programs +link +$some +$some +0 .* 4 +100\.0% +100\.0%$"
expect_status 0 env "POSTSAN=$postsan" "${oracle[@]}" --cflags="$flags -fno-data-sections" --mode fixed

expect_damage_seen 'field address_of_two 32' 'means two\+0, but did not follow it'
expect_damage_seen 'symbol two 4' 'two changed its address modulo'
expect_damage_seen 'symbol two 4096' 'parts of .*\(\.data\) moved apart' -fno-data-sections

lea=$(nm kept/sample/sample-gcc-pie | awk '$3 == "address_of_two" { print "0x" $1 }')
bounded="{bounded_references: [\"$lea\"]}"
claim 0 two "$bounded"
expect_text out '^all programs +symbols( +[0-9]+){3} +1 +0 +0 +0 '
claim 1 one "$bounded"
expect_text err 'means two, but has the bounds of one'
claim 0 far "$bounded"
expect_text out '^all programs +symbols( +[0-9]+){3} +1 +0 +1 +0 '
claim 0 one "$bounded" -fno-data-sections
expect_text out '^all programs +symbols( +[0-9]+){3} +0 +0 +0 +1 '

claim 1 one '{redzone: 8}'
expect_text err 'the redzone of one covers two'
claim 1 head '{redzone: 8}'
expect_text err 'the redzone of head covers unnamed data'
claim 0 count '{lent: true}'
claim 1 two '{lent: true}'
expect_text err 'two is lent, but the field at .* takes its address'
