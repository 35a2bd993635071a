#include "rewrite/require.h"

#include "analyze/names.h"

unmet_vec check_requirements(const struct program *program, const struct protection *protection,
                             const char *const *patterns)
{
    unmet_vec unmet = {0};
    for (const char *const *pattern = patterns; pattern && *pattern; pattern++) {
        index_vec matches = objects_matching(program, *pattern);
        const char *kept = context_format(program->ctx, "%s", *pattern);
        if (!matches.count)
            PUSH(program->ctx, &unmet, (struct unmet_requirement){kept, NONE});
        EACH(const uint32_t, object, &matches)
            if (protection->of[*object].state != GLOBAL_PROTECTED)
                PUSH(program->ctx, &unmet, (struct unmet_requirement){kept, *object});
    }
    return unmet;
}
