#!/bin/bash
# link recovers the objects that a driver deletes, or says that it could not.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/link.sh"
need gcc clang ld.gold ld.lld ld.mold jq

expect_exact gcc -w -O2 "${parts[@]}" -o app
expect_exact gcc -w -O2 -pipe -fuse-ld=lld "${parts[@]}" -o app
expect_exact clang -w -O2 "${parts[@]}" -o app
expect_exact clang -w -O2 -fuse-ld=mold "${parts[@]}" -o app

compile gcc -flto
for linker in bfd gold mold; do
    expect_exact gcc -w -O2 -fuse-ld=$linker main.o stack.o letters.o -o app
done
expect_exact gcc -w -O2 -flto=2 -flto-partition=max "${parts[@]}" -o app
for kind in full thin; do
    compile clang -flto=$kind
    for linker in bfd gold lld; do
        expect_exact clang -O2 -flto=$kind -fuse-ld=$linker main.o stack.o letters.o -o app
    done
done

# The files that a compile writes beside its output keep their names and contents.
mkdir plain linked
(cd plain && gcc -w -MD -fstack-usage "${parts[@]}" -o app)
(cd linked && "$postsan" link -q -- gcc -w -MD -fstack-usage "${parts[@]}" -o app)
diff -r -x app plain linked

# A wrapper that changes an object once the link is over.
cat >wrapper <<'END'
#!/bin/sh
gcc "$@" || exit
case "$*" in *-Map=*) eval "$AFTER" ;; esac
END
chmod +x wrapper
gcc -w -c "$objects/link/letters.c" -fdata-sections -O1 -o other.o
for after in 'rm letters.o:is gone' 'cp other.o letters.o:is not what was linked' \
    'echo text >letters.o:is gone'; do
    compile gcc
    AFTER=${after%:*} expect_status 0 "$postsan" link --explain --format json -- \
        ./wrapper main.o stack.o letters.o -o app
    expect_text err "references of letters.o are not proven: the object ${after#*:}"
    expect_json out '.globals[] | select(.name == "counts") | .placement == "in-place"'
    expect_status 0 ./app
    expect_equal "$(xargs <out)" '14 320'
done
