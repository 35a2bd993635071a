/* --require: the globals that the user needs protected. */
#include "analyze/input/names.h"
#include "rewrite/stages.h"

void check_requirements(struct rewrite *rewrite)
{
    for (const char *const *pattern = rewrite->options.required; pattern && *pattern; pattern++) {
        index_vec matches = objects_matching(&rewrite->program, *pattern);
        const char *kept = context_format(rewrite->ctx, "%s", *pattern);
        if (!matches.count)
            PUSH(rewrite->ctx, &rewrite->unmet, (struct unmet_requirement){kept, NONE});
        EACH(const uint32_t, object, &matches)
            if (rewrite->protection.of[*object].state != GLOBAL_PROTECTED)
                PUSH(rewrite->ctx, &rewrite->unmet, (struct unmet_requirement){kept, *object});
    }
}
