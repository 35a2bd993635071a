/* The options that rewrite, link and explain share. */
#ifndef CLI_REWRITING_H
#define CLI_REWRITING_H

#include "cli/cli.h"
#include "postsan/rewrite.h"

/* A command's own long options take their codes from REWRITING_FIRST_OWN_OPTION on. */
enum {
    OPTION_RUNTIME = CLI_FIRST_OPTION,
    OPTION_RUNTIME_PATH,
    OPTION_GUARD_SIDE,
    OPTION_CHECKS,
    OPTION_EXACT,
    OPTION_STRICT_LOADS,
    OPTION_REDZONE,
    OPTION_KEEP_SECTION,
    OPTION_REQUIRE,
    OPTION_NO_OPTIMIZE,
    OPTION_JOBS,
    OPTION_DEBUG_FILE,
    OPTION_IGNORELIST,
    REWRITING_FIRST_OWN_OPTION,
};

/* Ends such a command's option table. */
// clang-format off
#define REWRITING_OPTIONS \
    {"runtime", required_argument, NULL, OPTION_RUNTIME}, \
    {"runtime-path", required_argument, NULL, OPTION_RUNTIME_PATH}, \
    {"guard-side", required_argument, NULL, OPTION_GUARD_SIDE}, \
    {"checks", required_argument, NULL, OPTION_CHECKS}, \
    {"exact", no_argument, NULL, OPTION_EXACT}, \
    {"strict-loads", no_argument, NULL, OPTION_STRICT_LOADS}, \
    {"redzone", required_argument, NULL, OPTION_REDZONE}, \
    {"keep-section", required_argument, NULL, OPTION_KEEP_SECTION}, \
    {"require", required_argument, NULL, OPTION_REQUIRE}, \
    {"no-optimize", no_argument, NULL, OPTION_NO_OPTIMIZE}, \
    {"jobs", required_argument, NULL, OPTION_JOBS}, \
    {"debug-file", required_argument, NULL, OPTION_DEBUG_FILE}, \
    {"ignorelist", required_argument, NULL, OPTION_IGNORELIST}, \
    CLI_COMMON_OPTIONS

#define REWRITING_HELP \
    "  --runtime auto|asan|trap|guard|valgrind\n" \
    "                         What reports an overflow; auto takes ASan where it can serve\n" \
    "  --runtime-path LIB     Load this shared ASan library\n" \
    "  --guard-side after|before\n" \
    "                         Put guard pages after each global (the default), or before\n" \
    "  --checks all|writes|none\n" \
    "                         Which accesses are checked; all by default\n" \
    "  --exact                Leave out bounds and redzones that rest on inference\n" \
    "  --strict-loads         Report an aligned load too if only a part of it is valid\n" \
    "  --redzone BYTES        Make every redzone at least this wide\n" \
    "  --ignorelist FILE      Leave alone what this sanitizer ignore list names\n" \
    "  --keep-section GLOB    Leave the globals of these sections in place\n" \
    "  --require GLOB         Exit 1 unless these globals are protected\n" \
    "  --no-optimize          Give every access a full check of its own\n" \
    "  --debug-file PATH      A stripped input's debug file, or a directory to search\n" \
    "  --jobs COUNT           Use this many threads; the output is the same\n" \
    "  --format text|json     The form of the report\n"
// clang-format on

struct postsan_rewrite_options rewriting_defaults(const struct invocation *call);

/* cli_next_option() that also serves the options above. */
int rewriting_next_option(struct invocation *call, const char *letters, const struct option *table,
                          struct postsan_rewrite_options *options);

#endif
