# shellcheck shell=bash
# Debian 12's static libraries for x86-64, unpacked once into $POSTSAN_CACHE. Nothing is installed.
# Source this file, then:
#
#   library_archive PACKAGE ARCHIVE    prints the path of that package's archive
. "$(dirname "${BASH_SOURCE[0]}")/../lib/sources.sh"
recipes=$(realpath "${BASH_SOURCE[0]}") # So that `once` finds the functions below.

# apt with lists of its own, so that the packages are Debian 12's on any system.
binary_apt() {
    apt-get -q -o Dir::Etc::SourceList="$cache/libraries/apt/sources.list" \
        -o Dir::Etc::SourceParts=/dev/null -o Dir::State::Lists="$cache/libraries/apt/lists" \
        -o Dir::Cache="$cache/libraries/apt/cache" -o Dir::State::status=/dev/null \
        -o APT::Architecture=amd64 "$@"
}

fetch_binary_lists() {
    mkdir -p lists/partial cache
    echo "deb [arch=amd64 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
        "${DEBIAN_MIRROR:-http://deb.debian.org/debian} bookworm main" >sources.list
    binary_apt update --error-on=any
}

# Keeps the package's archives and nothing else.
fetch_archives() {
    binary_apt download "$1"
    dpkg-deb -x ./*.deb tree
    find tree -type f -name '*.a' -exec mv -n -t . {} +
    rm -r tree ./*.deb
}

library_archive() {
    once "$cache/libraries/apt" fetch_binary_lists &&
        once "$cache/libraries/$1" fetch_archives "$1" && echo "$cache/libraries/$1/$2"
}
