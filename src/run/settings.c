#include "run/settings.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "runtime/loader/protocol.h"
#include "support/bytes.h"
#include "support/text.h"

struct writer {
    struct buffer out;
    const char *unfit; /* A value that has a line break. */
};

const char *absolute_path(struct context *ctx, const char *path)
{
    char here[PATH_MAX];
    if (!path || *path == '/' || !getcwd(here, sizeof here))
        return path;
    return context_format(ctx, "%s/%s", here, path);
}

static void put(struct writer *writer, const char *key, const char *value)
{
    if (value && strchr(value, '\n'))
        writer->unfit = value;
    else if (value)
        buffer_printf(&writer->out, "%s%s\n", key, value);
}

static void put_number(struct writer *writer, const char *key, uint64_t value)
{
    if (value)
        buffer_printf(&writer->out, "%s%" PRIu64 "\n", key, value);
}

static void put_list(struct writer *writer, const char *key, const char *const *values)
{
    for (; values && *values; values++)
        put(writer, key, *values);
}

/* The program's own environment may be of no use to postsan, or harm it. */
static void put_environment(struct writer *writer)
{
    static const char *const wanted[] = {
        "DEBUGINFOD_",  "HOME=",     "XDG_CACHE_HOME=", "TERM=",     "http_proxy=",
        "https_proxy=", "no_proxy=", "HTTPS_PROXY=",    "NO_PROXY=", LIBRARY_PATH_VARIABLE,
    };
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < COUNT_OF(wanted); i++)
            if (text_starts(*variable, wanted[i]) && !strchr(*variable, '\n'))
                put(writer, KEY_ENVIRONMENT, *variable);
}

int run_settings_write(struct context *ctx, const struct run_settings *settings, const char **text)
{
    const struct rewrite_options *options = &settings->rewrite;
    struct writer *writer = &(struct writer){.out = {.ctx = ctx}};
    put(writer, KEY_AUDIT, settings->audit);
    put(writer, KEY_HELPER, settings->helper);
    put_number(writer, KEY_TRACE, settings->traces_children);
    put_environment(writer);
    put(writer, "cache=", settings->cache);
    put_number(writer, "cache-limit=", settings->cache_limit);
    put_number(writer, "verbose=", settings->is_verbose);
    put_number(writer, "format=", settings->format);
    put_number(writer, "jobs=", context_settings(ctx)->threads);
    put_list(writer, "only=", settings->only);
    put_list(writer, "skip=", settings->skip);
    put(writer, "runtime=", options->runtime);
    put(writer, "runtime-path=", absolute_path(ctx, options->runtime_path));
    put(writer, "debug-file=", absolute_path(ctx, options->debug_file));
    put_list(writer, "keep-section=", options->keep_sections);
    for (const char *const *path = options->ignorelists; path && *path; path++)
        put(writer, "ignorelist=", absolute_path(ctx, *path));
    put_number(writer, "redzone=", options->redzone);
    put_number(writer, "checks=", options->checks);
    put_number(writer, "exact=", options->exact);
    put_number(writer, "strict-loads=", options->strict_loads);
    put_number(writer, "no-optimize=", options->unoptimized);
    if (writer->unfit)
        return fail(ctx, ERR_USAGE, "%s: run cannot pass on a name with a line break",
                    writer->unfit);
    *text = buffer_text(&writer->out);
    return 0;
}

static const char *const *get_list(struct context *ctx, const string_vec *lines, const char *key)
{
    string_vec values = {0};
    EACH(const char *const, line, lines)
        if (text_starts(*line, key))
            PUSH(ctx, &values, *line + strlen(key));
    PUSH(ctx, &values, NULL);
    return values.at;
}

static const char *get(struct context *ctx, const string_vec *lines, const char *key)
{
    return *get_list(ctx, lines, key);
}

static uint64_t get_number(struct context *ctx, const string_vec *lines, const char *key)
{
    const char *value = get(ctx, lines, key);
    return value ? strtoull(value, NULL, 10) : 0;
}

int run_settings_read(struct context *ctx, const char *text, struct run_settings *settings)
{
    string_vec *lines = &(string_vec){0};
    for (char *rest = context_format(ctx, "%s", text); rest;)
        PUSH(ctx, lines, strsep(&rest, "\n"));
    *settings = (struct run_settings){
        .rewrite.runtime = get(ctx, lines, "runtime="),
        .rewrite.runtime_path = get(ctx, lines, "runtime-path="),
        .rewrite.debug_file = get(ctx, lines, "debug-file="),
        .rewrite.keep_sections = get_list(ctx, lines, "keep-section="),
        .rewrite.ignorelists = get_list(ctx, lines, "ignorelist="),
        .rewrite.redzone = get_number(ctx, lines, "redzone="),
        .rewrite.checks = (enum check_level)get_number(ctx, lines, "checks="),
        .rewrite.exact = get_number(ctx, lines, "exact="),
        .rewrite.strict_loads = get_number(ctx, lines, "strict-loads="),
        .rewrite.unoptimized = get_number(ctx, lines, "no-optimize="),
        .only = get_list(ctx, lines, "only="),
        .skip = get_list(ctx, lines, "skip="),
        .cache = get(ctx, lines, "cache="),
        .cache_limit = get_number(ctx, lines, "cache-limit="),
        .format = (uint32_t)get_number(ctx, lines, "format="),
        .is_verbose = get_number(ctx, lines, "verbose="),
    };
    if (!settings->cache || *settings->cache != '/')
        return fail(ctx, ERR_USAGE, "these are not the settings of a run; drop --serve");
    context_settings(ctx)->threads = (unsigned)get_number(ctx, lines, "jobs=");
    settings->rewrite.ignored.serves_many_files = true;
    for (const char *const *path = settings->rewrite.ignorelists; *path; path++)
        TRY(ignorelist_read(ctx, *path, &settings->rewrite.ignored));
    return 0;
}
