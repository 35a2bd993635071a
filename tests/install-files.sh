#!/bin/bash
# What make install stages works wherever it is moved, and make uninstall removes it all.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/install.sh"

umask 077
make_built install DESTDIR="$tmp/a stage" PREFIX=/opt/tools
expect_equal "$(ls 'a stage') $(ls 'a stage/opt')" 'opt tools'
for file in bin/postsan{,-cc,-c++,-ld} lib/libpostsan.{a,so,so.0} lib/pkgconfig/postsan.pc include/postsan/job.h \
    lib/cmake/Postsan/PostsanConfig.cmake share/man/man1/postsan.1 share/doc/postsan/layout.md \
    share/bash-completion/completions/postsan share/zsh/site-functions/_postsan; do
    [[ -s "a stage/opt/tools/$file" ]] || fail "$file was not installed"
done
expect_equal "$(find 'a stage/opt/tools' ! -perm -o=r)" ''
expect_equal "$(grep -rlIE -e "$tmp|$root|@[A-Z_]+@" 'a stage' || true)" ''

cp 'a stage/opt/tools/bin/postsan' alone
expect_example ./alone
expect_status 0 ./alone layout --format html app
expect_text out '</html>'

touch 'a stage/opt/tools/lib/libother.so'
make_built uninstall DESTDIR="$tmp/a stage" PREFIX=/opt/tools
expect_equal "$(find 'a stage' ! -type d -o -iname '*postsan*')" 'a stage/opt/tools/lib/libother.so'

# The Debian package has this version, and is built with every library that the build may use.
expect_text "$root/debian/changelog" "^postsan \\($("$postsan" --version | cut -d' ' -f2)\\)"
sed -n '/^Build-Depends:/,/^$/p' "$root/debian/control" >build-depends
sed 's/#.*//' "$root"/scripts/packages/build*.txt | grep -oE '[^ ]+-dev\b' | while read -r package; do
    [[ $package == libc6-dev* ]] || expect_text build-depends " $package(,|$)"
done
