# shellcheck shell=bash disable=SC2154
# Whole environments from conda-forge, rewritten in a copy. Source it after common.sh.
. "$root/scripts/lib/sources.sh"

# fetch_tree NAME PACKAGE...: sets `original` to the environment, and copies it to `rewritten`.
fetch_tree() {
    need micromamba
    once "$cache/$1" micromamba create -q -y -p "$cache/$1/env" -c conda-forge "${@:2}"
    original=$cache/$1/env
    cp -a "$original" rewritten
}

# rewrite_tree RUNTIME LEAST FILE...: those files of the original and all that they load from it.
# At least LEAST of them must have symbols.
rewrite_tree() {
    local file count=0
    while read -r file; do
        [[ $(readelf -S "$file") == *.symtab* ]] || continue
        "$postsan" rewrite --runtime "$1" "$file" -o "rewritten/${file#"$original"/}" >/dev/null
        ((++count))
    done < <({
        printf '%s\n' "${@:3}"
        ldd "${@:3}" | grep -o "$original/[^ :]*"
    } | xargs realpath | sort -u)
    ((count >= $2)) || fail "only $count files have symbols"
}
