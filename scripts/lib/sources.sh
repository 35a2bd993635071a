# shellcheck shell=bash
# Real programs from Debian's source packages, fetched and compiled once into $POSTSAN_CACHE.
# Source this file, then:
#
#   program_source NAME                      prints the unpacked and configured source directory
#   program_objects NAME CC [FLAG...]        prints a directory with one .o for each source file
#   program_libraries NAME                   prints the -l options that its link needs
#   program_build NAME OUTPUT CC [FLAG...]   compiles if need be, and links with the same flags
#
# CC may be a cross compiler for 64-bit Linux, and may hold spaces. Runs can share one cache.
# scripts/packages/sources.txt lists what this needs.

# shellcheck disable=SC2034
programs=(lua sqlite bzip2 gzip mawk flex byacc)
cache=$(realpath -m "${POSTSAN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/postsan}")
recipes=$(realpath "${BASH_SOURCE[0]}")

# A recipe runs in the unpacked package. It configures it, generates what sources it must, and
# ends on `describe FLAGS LIBRARIES SOURCE...`.
describe() { printf '%s\n' "$@" >postsan.recipe; }

recipe_lua() {
    local sources=(src/*.c)
    # Debian's patches include a header that its rules write.
    echo "#define DEB_HOST_MULTIARCH \"$(gcc -print-multiarch)\"" >src/lua5.4-deb-multiarch.h
    # shellcheck disable=SC2068 # luac has a main of its own.
    describe '-DLUA_COMPAT_5_3 -DLUA_USE_LINUX' '-lm -ldl' ${sources[@]/src\/luac.c/}
}

recipe_sqlite() {
    ./configure --disable-tcl --disable-readline
    make sqlite3.c shell.c
    describe -I. '-lm -ldl -lpthread' sqlite3.c shell.c
}

recipe_bzip2() {
    describe -D_FILE_OFFSET_BITS=64 '' \
        {blocksort,huffman,crctable,randtable,compress,decompress,bzlib,bzip2}.c
}

recipe_gzip() {
    local gnulib
    ./configure --disable-dependency-tracking CFLAGS=-O0
    # Debian's patches leave timestamps that would set off the autotools.
    make {ACLOCAL,AUTOCONF,AUTOHEADER,AUTOMAKE}=: -C lib
    make {ACLOCAL,AUTOCONF,AUTOHEADER,AUTOMAKE}=: version.c version.h
    # gzip has an xalloc_die of its own.
    mapfile -t gnulib < <(find lib -name '*.o' | sed '/xalloc-die/d; s/libgzip_a-//; s/o$/c/' | sort)
    describe '-DHAVE_CONFIG_H -I. -Ilib' '' "${gnulib[@]}" \
        {bits,deflate,gzip,inflate,trees,unlzh,unlzw,unpack,unzip,util,zip,version}.c
}

recipe_mawk() {
    ./configure
    touch parse.c parse.h
    make scancode.c
    describe "-I. $(sed -n 's/^CPPFLAGS.*srcdir)//p' Makefile)" -lm \
        {parse,scan,memory,main,hash,execute,code,da,error,init,bi_vars,cast,print,bi_funct}.c \
        {kw,jmp,array,field,split,re_cmpl,regexp,zmalloc,fin,files,scancode,matherr,fcall,version}.c
}

recipe_flex() {
    ./configure --disable-dependency-tracking --disable-nls --disable-bootstrap
    describe '-DHAVE_CONFIG_H -D_GNU_SOURCE -DLOCALEDIR="/usr/share/locale" -Isrc' -lm \
        src/{buf,ccl,dfa,ecs,filter,gen,main,misc,nfa,options,parse,regex,scan,scanflags}.c \
        src/{scanopt,skel,sym,tables,tables_shared,tblcmp,yylex}.c
}

recipe_byacc() {
    ./configure
    describe "-I. -DHAVE_CONFIG_H -DYYPATCH=$(<VERSION) $(sed -n 's/^CPPFLAGS.*VERSION`//p' makefile)" \
        '' {closure,error,graph,lalr,lr0,main,mkpar,mstring,output,reader,yaccpar,symtab}.c \
        {verbose,warshall}.c
}

recipe_minisat() {
    describe '-std=gnu++98 -DNDEBUG -I.' '-lz -lstdc++ -lm' \
        minisat/{simp/Main,simp/SimpSolver,core/Solver,utils/Options,utils/System}.cc
}

# Only its own Makefile builds it.
recipe_zstd() { :; }

# once DIRECTORY COMMAND...: runs the command in that directory, emptied, unless that has succeeded
# before.
once() (
    local directory=$1
    shift
    mkdir -p "${directory%/*}"
    exec 9>"$directory.lock"
    flock 9
    [[ -e $directory.done ]] && return
    rm -rf "$directory"
    mkdir "$directory"
    cd "$directory" || return
    unset CC CFLAGS MAKEFLAGS
    # In a new shell, since -e is off in this one wherever a caller tests the status.
    if ! POSTSAN_CACHE=$cache bash -ec '. "$0"; "$@"' "$recipes" "$@" >"$directory.log" 2>&1 </dev/null; then
        tail -n 20 "$directory.log" >&2
        echo "$directory: could not be made; the log is $directory.log" >&2
        return 1
    fi
    touch "$directory.done"
)

# apt with lists of its own, so that the system needs no deb-src line and the user no rights.
source_apt() {
    apt-get -q -o Dir::Etc::SourceList="$cache/sources/apt/sources.list" \
        -o Dir::Etc::SourceParts=/dev/null -o Dir::State::Lists="$cache/sources/apt/lists" \
        -o Dir::Cache="$cache/sources/apt/cache" "$@"
}

fetch_lists() {
    mkdir -p lists/partial cache
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
        "${DEBIAN_MIRROR:-http://deb.debian.org/debian} bookworm main" >sources.list
    source_apt update --error-on=any
}

fetch_program() {
    local -A packages=([lua]=lua5.4 [sqlite]=sqlite3 [minisat]=minisat2 [zstd]=libzstd)
    source_apt source --only-source --download-only "${packages[$1]:-$1}"
    dpkg-source -x ./*.dsc tree
    cd tree || return
    "recipe_$1"
}

copy_workload() {
    mkdir tree
    cp "${recipes%/*}/../workloads/$1.c" tree
    cd tree && describe '' '' "$1.c"
}

# A program in scripts/workloads needs no package.
program_source() {
    if [[ -e ${recipes%/*}/../workloads/$1.c ]]; then
        once "$cache/sources/$1" copy_workload "$1" && echo "$cache/sources/$1/tree"
        return
    fi
    once "$cache/sources/apt" fetch_lists && once "$cache/sources/$1" fetch_program "$1" &&
        echo "$cache/sources/$1/tree"
}

compile_program() {
    local output=$PWD flags source compiler
    cd "$1" || return
    read -ra compiler <<<"$2"
    shift 2
    {
        read -ra flags
        read -r
        while read -r source; do
            nice "${compiler[@]}" -w "${flags[@]}" "$@" -c "$source" \
                -o "$output/${source//\//-}.o" || return
        done
    } <postsan.recipe
}

program_objects() {
    local name=$1 source directory
    shift
    source=$(program_source "$name") || return
    directory=$cache/objects/$name/$(tr -c 'A-Za-z0-9=.+\n-' _ <<<"$*")
    once "$directory" compile_program "$source" "$@" && echo "$directory"
}

program_libraries() {
    local source
    source=$(program_source "$1") && sed -n 2p "$source/postsan.recipe"
}

program_build() {
    local name=$1 output=$2 directory compiler libraries
    shift 2
    directory=$(program_objects "$name" "$@") || return
    read -ra compiler <<<"$1"
    read -ra libraries < <(program_libraries "$name")
    "${compiler[@]}" "${@:2}" "$directory"/*.o "${libraries[@]}" -o "$output"
}
