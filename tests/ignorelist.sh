#!/bin/bash
# --ignorelist reads clang's format, and silences exactly the overflows that it names.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"
need gcc clang jq
cp -r "$objects"/ignorelist/* .

# expect_silenced WORDS LINE...: with a list of those lines, just these overflows go unreported.
expect_silenced() {
    local word silent=()
    printf '%s\n' "${@:2}" >list
    echo "list: ${*:2}" >&2
    "$postsan" link -q --runtime trap --ignorelist list -- "${link[@]}" -o app 2>warnings
    expect_status 0 ./app
    for word in first second constant vendor header; do
        if (./app $word >out 2>err; exit $?) 2>/dev/null; then
            silent+=("$word")
        else
            expect_text err "global variable '${word}_table'"
        fi
    done
    expect_equal "${silent[*]}" "$1"
}

gcc -O2 -fdata-sections -c main.c vendor/vendor.c
link=(gcc main.o vendor.o)
expect_silenced '' '# nothing' 'global:first'
expect_silenced 'first second' 'global:{first,se[a-c]?nd}_t*'
expect_silenced 'first second' 'fun:read_first' 'fun:read_second'
expect_silenced 'constant' 'section:.ro*'
expect_silenced 'first vendor header' 'global:*' 'global:*n[dt]_table=sanitize'
expect_silenced 'first' 'global:first_table=sanitize' 'global:first_table' 'global:*=init'
expect_silenced 'second constant vendor' '[thread]' 'global:first_table' '[address]' 'global:second*' \
    '[{memory,address}]' 'global:constant*' '[address|cfi]' 'global:vendor*' '[hwaddress]' 'fun:*'
expect_silenced 'first second' '#!special-case-list-v1' 'global:(first|second)_*'
expect_no_text warnings .

# clang 14 takes regular expressions with no mark, and a heading may name a group.
expect_silenced 'first second' 'global:(first|second)_table'
expect_silenced 'first second constant vendor header' 'global:.*_table'
expect_silenced 'first vendor' 'global:first_.*' 'fun:read_ven.*'
expect_silenced 'second header' 'global:^[a-s]{6}_table$'
expect_silenced 'first second vendor' '[all]' 'global:first*' '[(thread|address)]' 'global:second*' \
    '[addr.*]' 'global:vendor*' '[cfi-icall|undefined]' 'fun:*'
expect_no_text warnings .
expect_silenced '' 'fun:*operator|*' 'fun:*.*vendor'
# A pattern that is a fair glob too is read as one, and the user hears where that matters.
expect_silenced '' 'global:first.*' 'global:absent.*'
expect_text warnings "list:1: 'global:first.*' is read as a glob, and misses 'first_table'.*-v1"
expect_no_text warnings absent
expect_silenced '' '#!special-case-list-v2' 'global:first.*' 'global:.*_table'
expect_no_text warnings .
expect_silenced '' 'global:first_table=sanitise' '[adress]' 'global:*'
expect_text warnings "list:1: '=sanitise' has no effect"
expect_text warnings 'list:2: .adress. has no effect'
expect_silenced '' 'type:table' 'globl:first_table'
expect_text warnings "list:2: 'globl:' has no effect"

# Symbols give the bare file name of a static. DWARF gives paths, headers and non-statics.
expect_silenced 'vendor' 'src:*/vendor.c'
expect_text warnings 'compile with -g'
for compiler in 'gcc -gz' 'gcc -gdwarf-4 -flto' clang; do
    $compiler -O2 -g -c main.c vendor/vendor.c
    read -ra link <<<"$compiler -O2 -g main.o vendor.o"
    expect_silenced 'vendor header' 'src:vendor/*'
    expect_no_text warnings .
    expect_silenced 'first second constant' "src:$PWD/*" 'src:*/vendor/*=sanitize'
    expect_silenced 'first second constant header' 'mainfile:main.c'
done

# rewrite and explain take lists too, and a later list has the last word.
gcc -O2 main.c vendor/vendor.c -o app
printf '\xef\xbb\xbf[address]\r\n\r\n  global:*_table \r\nfun:read_vendor\r\n' >one
printf '# an exception\rglobal:first*=sanitize' >two
"$postsan" explain --format json --ignorelist one --ignorelist two app >report
expect_json report '[.globals[] | select(.reason.code == "ignore-list") | .name] | sort ==
    ["constant_table", "header_table", "second_table", "vendor_table"]'
expect_json report '.functions | map([.name, .reason.text]) == [["read_vendor", "one:4 names it"]]'
rewrite app --ignorelist one --ignorelist two
expect_status 0 ./app.san second
expect_report "global variable 'first_table'" ./app.san first

# An entry that another overrules has matched all the same.
printf '%s\n' global:first_table global:frist_table 'global:*' fun:main=sanitize section:.data fun:raed >list
expect_status 0 "$postsan" rewrite --ignorelist list app -o app.san
expect_equal "$(grep -o 'list:.*' err | xargs -d '\n')" \
    "list:2: 'global:frist_table' matches nothing in app list:6: 'fun:raed' matches nothing in app"
seq -f 'fun:absent%g' 25 >list
expect_status 0 "$postsan" explain --ignorelist list app
expect_equal "$(wc -l <err)" 11
expect_text err 'nothing matches 15 more'

rm app.san
while IFS='|' read -r line complaint; do
    printf '# comment\n%s\n' "$line" >list
    expect_refusal "list:2: $complaint" rewrite --ignorelist list app -o app.san
done <<'END'
first_table|not an entry
[address|the heading is not closed
global:|the pattern is empty
global:a[b|a \[ is not closed
global:a\|a \[ is not closed, or a \\ ends
global:{a,{b}}|braces must be closed
global:{a,b|braces must be closed
fun:{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b}|more than 1024
END
printf 'fun:%09000d' 0 >list
expect_refusal 'list:1: longer than 8192' explain --ignorelist list app
printf '#!special-case-list-v1\nfun:a[' >list
expect_refusal 'list:2: not a regular expression' explain --ignorelist list app
expect_refusal 'app: not a text file' explain --ignorelist app app
expect_refusal 'absent: cannot open' link --ignorelist absent -- gcc main.c vendor/vendor.c -o new
