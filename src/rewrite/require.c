#include "rewrite/require.h"

#include "analyze/names.h"

/* A sanitizer's own code needs no checks. */
static bool lacks_checks(const struct program *program, uint32_t insn, bool needs_checks)
{
    const struct doubt *why = why_unchecked(program, function_of(program->code, insn));
    const reason_set excused = (needs_checks ? 0 : REASON_BIT(REASON_NO_CHECKS)) |
                               REASON_BIT(REASON_HAS_ASAN) | REASON_BIT(REASON_SANITIZER_RUNTIME);
    return why->all ? !(why->all & excused) : insn_is_exempt(program, insn);
}

/* By object: an unchecked instruction that takes its address or indexes it, or NONE. An access at a
 * fixed address has no check anywhere. */
static const uint32_t *find_unchecked_uses(const struct program *program, bool needs_checks)
{
    uint32_t *uses = NEW(program->ctx, uint32_t, program->objects->count);
    for (size_t i = 0; i < program->objects->count; i++)
        uses[i] = NONE;
    EACH(const struct reference, reference, program->references) {
        if (reference->insn == NONE || !lacks_checks(program, reference->insn, needs_checks))
            continue;
        const struct insn *insn = INSN(program->code, reference->insn);
        const struct object *object = reference->owner == NONE
                                          ? object_at(program->objects, reference->target)
                                          : &program->objects->at[reference->owner];
        if (object && (reference->kind == REFERENCE_ADDRESS || insn->index != NO_REGISTER ||
                       (insn->base != NO_REGISTER && !program->arch->split)))
            uses[object - program->objects->at] = reference->insn;
    }
    return uses;
}

unmet_vec check_requirements(const struct program *program, const struct protection *protection,
                             const char *const *patterns, bool needs_checks)
{
    unmet_vec unmet = {0};
    if (!patterns || !*patterns)
        return unmet;
    const uint32_t *uses = find_unchecked_uses(program, needs_checks);
    for (const char *const *pattern = patterns; *pattern; pattern++) {
        index_vec matches = objects_matching(program, *pattern);
        const char *kept = context_format(program->ctx, "%s", *pattern);
        if (!matches.count)
            PUSH(program->ctx, &unmet, (struct unmet_requirement){kept, NONE, NONE});
        EACH(const uint32_t, object, &matches) {
            if (protection->of[*object].state != GLOBAL_PROTECTED)
                PUSH(program->ctx, &unmet, (struct unmet_requirement){kept, *object, NONE});
            else if (uses[*object] != NONE)
                PUSH(program->ctx, &unmet,
                     (struct unmet_requirement){kept, *object, uses[*object]});
        }
    }
    return unmet;
}
