#!/bin/bash
# With default settings, conda-forge's dd and ruby do the same work as before.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/trees.sh"

fetch_tree conda-defaults coreutils ruby
mapfile -t modules < <(find "$original/lib/ruby" -regextype egrep \
    -regex '.*/(digest|sha2|parser|generator|psych|zlib)\.so')
rewrite_tree auto 10 "$original"/bin/{dd,ruby} "${modules[@]}"

work() {
    seq 100000 | "$1/bin/dd" bs=512 conv=ucase,swab iflag=fullblock status=none | sha256sum
    RUBYLIB=$(dirname "${modules[@]/#"$original"/$1}" | sed 's,/digest$,,; s,/json/ext$,,' | sort -u | paste -sd:) \
        "$1/bin/ruby" "$objects/real/work.rb"
}
work "$original" >expected
LD_DEBUG=files LD_DEBUG_OUTPUT=loaded work "$tmp/rewritten" >got 2>err || fail "$(head -n 30 err)"
diff expected got
expect_no_text err .
cat loaded.* >loaded
expect_text loaded 'calling init: .*libasan'
expect_text loaded "calling init: $tmp/rewritten/.*/libruby"
expect_text loaded "calling init: $tmp/rewritten/.*/zlib\.so"
