#!/bin/bash
# Correct programs that ASan's library would stop run as before, and their errors are still found.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/programs.sh"

need g++ clang-19 stdbuf
fixtures=$objects/asan
libraries=("$(gcc -print-file-name=libasan.so)" "$(clang-19 -print-file-name=libclang_rt.asan-x86_64.so)")
need "${libraries[@]}"

gcc -O2 "$fixtures/allocation.c" -o allocation
gcc -O2 "$fixtures/allocation.c" -fno-pie -no-pie -Wl,-z,now,--hash-style=sysv -o allocation-now
g++ -O2 "$fixtures/bad-alloc.cpp" -o bad-alloc
g++ -O2 "$fixtures/operators.cpp" -o operators
g++ -O2 -fPIC -shared "$fixtures/operators.cpp" -o operators.so
gcc -O2 -rdynamic "$fixtures/host.c" -o host
gcc -O2 -fPIC -shared "$fixtures/deep.c" -o deep.so
gcc -O2 -fPIC -shared "$fixtures/crypt.c" -lcrypt -o crypt.so
gcc -O2 -fPIC -shared "$fixtures/old-versions.c" -Wl,-z,now -o old.so
gcc -O2 "$fixtures/host.c" -Wl,--no-as-needed ./old.so -ltirpc -o old
gcc -O2 "$fixtures/host.c" -Wl,--no-as-needed ./operators.so -o operators-linked

for library in "${libraries[@]}"; do
    echo "with $library" >&2
    for file in allocation allocation-now bad-alloc operators host old operators-linked; do
        rewrite $file --runtime-path "$library"
        [[ $file == host ]] || expect_same $file
    done
    for plugin in deep.so 'deep.so deep' crypt.so old.so; do
        # shellcheck disable=SC2086
        expect_same host ./$plugin
    done
    expect_report heap-buffer-overflow ./allocation.san bug
    expect_report heap-buffer-overflow ./allocation-now.san bug
    expect_status 1 stdbuf -oL ./bad-alloc.san bug
    expect_text err 'heap-buffer-overflow'
    expect_text err '#1 .*(make_numbers|bad-alloc.san)'
    expect_no_text err libstdc
done

# A plugin's own operator new holds for the C++ library that it brings.
rewrite host
expect_same host ./operators.so

# Whatever gcc's library wraps and cannot resolve is left to a plugin that brings it.
ASAN_OPTIONS=verbosity=1 expect_status 0 ./host.san ./crypt.so
sed -n "s/.*failed to intercept '\([a-z][a-z0-9_]*\)'.*/\1/p" err | sort -u >names
expect_text names '^crypt_r$'
sed 's/.*/int &(void) { return 1; }/' names >provider.c
{
    sed 's/.*/int &(void);/' names
    echo 'int printf(const char *, ...); int work(void) { return printf("%d", 0'
    sed 's/.*/+ &()/' names
    echo ') < 0; }'
} >user.c
sed 's/.*/&;/; 1s/^/OWN { global: /; $s/$/ };/' names >versions
gcc -w -fPIC -shared -fno-builtin provider.c -Wl,--version-script=versions -o provider.so
gcc -w -fPIC -shared -fno-builtin user.c ./provider.so -o user.so
expect_same host ./user.so
expect_equal "$(cat out)" "$(wc -l <names)"
