#include "rewrite/base/options.h"

#include <inttypes.h>

#include "arch/insn.h"
#include "support/bytes.h"
#include "support/text.h"

static const char *check_level_name(enum check_level level)
{
    return level == CHECKS_ALL ? "all" : level == CHECKS_WRITES ? "writes" : "none";
}

unsigned checked_accesses(const struct rewrite_options *options)
{
    return options->checks == CHECKS_ALL ? ACCESS_READ | ACCESS_WRITE : ACCESS_WRITE;
}

const char *rewrite_options_text(struct context *ctx, const struct rewrite_options *options)
{
    struct buffer out = {.ctx = ctx};
    buffer_printf(&out, "--checks %s", check_level_name(options->checks));
    if (options->exact)
        buffer_printf(&out, " --exact");
    if (options->strict_loads)
        buffer_printf(&out, " --strict-loads");
    if (options->guards_before)
        buffer_printf(&out, " --guard-side before");
    if (options->unoptimized)
        buffer_printf(&out, " --no-optimize");
    if (options->redzone)
        buffer_printf(&out, " --redzone %" PRIu64, options->redzone);
    for (const char *const *glob = options->keep_sections; glob && *glob; glob++)
        buffer_printf(&out, " --keep-section %s", text_shell_word(ctx, *glob));
    for (const char *const *path = options->ignorelists; path && *path; path++)
        buffer_printf(&out, " --ignorelist %s", text_shell_word(ctx, *path));
    return buffer_text(&out);
}
