#!/bin/bash
# Ignore lists, --require and explain take a name as its source spells it, under either compiler.
. "$(dirname "$0")/lib/common.sh"
need gcc g++ clang clang++ jq

# expect_ignored ENTRY [NAME]: that line ignores just what reports call NAME.
expect_ignored() {
    echo "$1" >list
    "$postsan" explain --format json --ignorelist list app >report
    expect_equal "$(jq -r '.globals[], .functions[] | select(.reason.code == "ignore-list").name' report)" \
        "${2-}"
}

for compiler in g++ clang++; do
    $compiler "$objects/ignorelist/names.cpp" -o app
    expect_ignored 'fun:ns::plain' 'ns::plain(int)'
    expect_ignored 'fun:ns::plain(int)' 'ns::plain(int)'
    expect_ignored 'fun:plain'
    for name in 'ns::generic' 'ns::gen*' 'ns::generic<int>' 'int ns::generic<int>(int)'; do
        expect_ignored "fun:$name" 'int ns::generic<int>(int)'
    done
    expect_ignored 'fun:ns::tagged' 'ns::tagged[abi:v2](int)'
    expect_ignored 'fun:Box::method' 'Box<long>::method(int)'
    expect_ignored 'fun:Box::operator<<' 'int Box<long>::operator<< <int>(int)'
    expect_ignored 'global:calls'
    expect_ignored 'global:Box::method*::calls' 'Box<long>::method(int)::calls'
    expect_ignored 'global:hidden' '(anonymous namespace)::hidden'
    expect_ignored 'global:table'
    expect_status 0 "$postsan" explain --require calls --require ns::table app
    expect_status 0 "$postsan" explain app ns::plain
done

for each in gcc:count clang:main.count; do
    "${each%:*}" "$objects/ignorelist/statics.c" -o app
    expect_ignored "global:${each#*:}" "${each#*:}"
    expect_status 0 "$postsan" explain --require count app
done

# A function's static does not come into it while a global has the name.
echo 'int count[4];' >global.c
clang "$objects/ignorelist/statics.c" global.c -o app
expect_status 0 "$postsan" explain --format json app count
expect_json out '[.globals[].name] == ["count"]'
