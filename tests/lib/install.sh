# shellcheck shell=bash disable=SC2034,SC2154
# Installs the build for a test. Source it after common.sh.

# make_built TARGET [VARIABLE=VALUE...]: never rebuilds, since other tests are using the build.
make_built() {
    make -s -C "$root" BUILD="$built" --old-file=all "$@"
}

# help_commands: the commands that `postsan --help` lists.
help_commands() {
    "$postsan" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

# source_options COMMAND: the long options in the command's getopt table.
source_options() {
    gcc -E -P -D_GNU_SOURCE -I"$root/src" -I"$root/include" "$root/src/cli/cmd_$1.c" |
        grep -oE '\{ *"[a-z-]+", *[012],' | sed 's/.*"\(.*\)".*/--\1/' | sort -u
}

# expect_example POSTSAN: the README's first example works with that command.
expect_example() {
    cp "$root/examples/overflow.c" .
    gcc -O2 -g overflow.c -o app
    expect_status 0 ./app
    expect_status 0 "$1" rewrite app -o app.san
    ASAN_OPTIONS=symbolize=0 expect_status 1 ./app.san
    expect_text err "global variable 'scores'"
    XDG_CACHE_HOME=$PWD/cache ASAN_OPTIONS=symbolize=0 expect_status 1 "$1" run -- ./app
    expect_text err "global variable 'scores'"
}
