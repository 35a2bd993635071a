#!/bin/bash
# Whole environments from conda-forge do the same work with every program and library rewritten:
# OpenSSL, whose SHA-3 ends a loop by a table's alignment, and graphviz, for which FreeType reads a
# Type 1 font.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/trees.sh"

fonts=/usr/share/fonts/type1/urw-base35
need "$fonts/NimbusRoman-Regular.t1"
fetch_tree conda-trees openssl graphviz

printf '<fontconfig><dir>%s</dir><cachedir>%s/fonts</cachedir></fontconfig>\n' "$fonts" "$tmp" >fonts.conf
export FONTCONFIG_FILE=$tmp/fonts.conf
cat "$root"/src/*/*.[ch] >text
work() {
    local name
    for name in sha3-224 sha3-256 sha3-512 sha256 sha512 blake2b512 sm3; do
        "$1/bin/openssl" dgst "-$name" <text
    done
    for name in aes-128-cbc aes-256-ctr chacha20 camellia-128-cbc aria-128-cbc des3; do
        "$1/bin/openssl" enc "-$name" -pbkdf2 -nosalt -k secret <text | cksum
    done
    for name in RSA ED25519 'EC -pkeyopt ec_paramgen_curve:P-256'; do
        # shellcheck disable=SC2086
        "$1/bin/openssl" genpkey -quiet -algorithm $name | "$1/bin/openssl" pkey -check -noout
    done
    for name in png svg; do
        GVBINDIR=$1/lib/graphviz "$1/bin/dot" "-T$name" -Nfontname='Nimbus Roman' \
            <<<'digraph { "Type 1" -> {outlines hints "and kerning, AVATAR"} }' | cksum
    done
}
work "$original" >expected
for runtime in asan trap; do
    rewrite_tree $runtime 21 "$original"/bin/{openssl,dot} \
        "$original"/lib/graphviz/*_{core,dot_layout,pango}.so
    work "$tmp/rewritten" >got 2>err || fail "$runtime: $(head -n 30 err)"
    cmp expected got
    expect_no_text err .
done
GVBINDIR=$tmp/rewritten/lib/graphviz LD_DEBUG=files rewritten/bin/dot -Tpng -o /dev/null \
    <<<'digraph { a }' 2>loaded
expect_text loaded "calling init: $tmp/rewritten/.*libfreetype"
