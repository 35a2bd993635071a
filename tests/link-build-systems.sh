#!/bin/bash
# Projects gain protection by the recipes in docs/link.md, and their probes answer as before.
. "$(dirname "$0")/lib/common.sh"
. "$root/tests/lib/link.sh"
need gcc make cmake ninja meson autoreconf libtoolize
put_on_path
cp "$objects"/link/* .

# shellcheck disable=SC2016
printf '%s\n' 'CC = cc' 'CFLAGS = -w -O2' 'app: main.o stack.o letters.o' $'\t$(CC) $^ -o $@' >Makefile
make -s
expect_status 0 ./app stack
rm app ./*.o
sed -i "1c $(recipe link.md Make)" Makefile
make -s >log
expect_protected ./app
make -q

# shellcheck disable=SC2016
printf '%s\n' 'probe:' $'\t''@echo $(shell $(CC) -w main.c stack.c letters.c -o probed 2>&1 && echo 1)' >>Makefile
expect_equal "$(make -s probe)" 1

# A gate that fails must fail again.
rm app
for _ in first second; do
    expect_status 2 make CC='postsan link --require absent -- cc'
    expect_text err 'require is not met'
done

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.21)
project(app C)
$(recipe link.md CMake)
add_library(letters STATIC letters.c)
add_library(stack SHARED stack.c)
add_executable(app main.c)
target_link_libraries(app letters stack)
END
for generator in 'Unix Makefiles' Ninja; do
    CMAKE_NINJA_FORCE_RESPONSE_FILE=1 cmake -G "$generator" -B "$generator" >log
    cmake --build "$generator" >log
    expect_protected "$generator/app"
    cmake --build "$generator" >log
    expect_no_text log 'Linking'
done

cat >meson.build <<'END'
project('app', 'c', default_options: ['warning_level=0'])
assert(meson.get_compiler('c').run('int main(void) { return 0; }').returncode() == 0)
executable('app', 'main.c', link_with: [static_library('letters', 'letters.c'), library('stack', 'stack.c')])
END
bash -ec "$(recipe link.md Meson)" >log
expect_protected build/app

mkdir autotools
cd autotools
cp "$objects"/link/*.[ch] .
cat >configure.ac <<'END'
AC_INIT([app], [1])
AM_INIT_AUTOMAKE([foreign no-dependencies])
LT_INIT([disable-static])
AC_LANG_WERROR
AC_CHECK_LIB([m], [fegetexcept], [], [AC_MSG_ERROR([the probe failed])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
END
printf '%s\n' 'lib_LTLIBRARIES = libstack.la' 'libstack_la_SOURCES = stack.c' 'bin_PROGRAMS = app' \
    'app_SOURCES = main.c letters.c' 'app_LDADD = libstack.la' >Makefile.am
autoreconf -i >log 2>&1
bash -ec "$(recipe link.md autotools)" >log 2>&1 || fail "$(tail -n 30 log)"
expect_protected ./app
expect_equal "$(ls -A "$TMPDIR")" ''
