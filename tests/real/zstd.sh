#!/bin/bash
# With the manual's CC line, zstd's probes find what they find with cc, and its quick tests pass.
. "$(dirname "$0")/../lib/common.sh"
. "$root/tests/lib/link.sh"
. "$root/scripts/lib/sources.sh"

need dpkg-source make cc file /usr/include/{zlib,lzma,lz4frame}.h
put_on_path
source=$(program_source zstd)
cp -a "$source" plain
cp -a "$source" linked
setting=$(recipe link.md Make | sed 's/ = /=/')

make -s -C plain/programs zstd CC=cc CFLAGS=-O0 >plain.log
make -s -C linked/programs zstd "$setting" >linked.log
diff -I conf_ plain.log linked.log # The folder of objects is named after the flags.
diff <(plain/programs/zstd -vV) <(linked/programs/zstd -vV)
expect_text linked.log 'building with threading support'
expect_text <(linked/programs/zstd -vV) 'gzip, lz4, lzma, xz'

make -s -C linked check "$setting" >check.log 2>&1 || fail "$(tail -n 30 check.log)"
expect_status 0 "$postsan" verify linked/programs/zstd
expect_text <(readelf -n linked/programs/zstd) postsan
