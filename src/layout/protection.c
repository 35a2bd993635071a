#include "layout/protection.h"

#include "layout/poison.h"

/* Programs walk across these, or they are not the program's own. */
static const reason_set undefended =
    REASON_BIT(REASON_KEPT_SECTION) | REASON_BIT(REASON_USER_KEPT_SECTION) |
    REASON_BIT(REASON_DATA_SCAN) | REASON_BIT(REASON_IGNORE_LIST) | REASON_BIT(REASON_HAS_ASAN) |
    REASON_BIT(REASON_SANITIZER_RUNTIME) | REASON_BIT(REASON_COMPILER_MADE) |
    REASON_BIT(REASON_OVERLAPPED) | REASON_BIT(REASON_UNWIND_TABLES);

/* Something that is no reference leads to these. */
static const reason_set reached_unseen =
    REASON_BIT(REASON_UNREACHED_BYTES) | REASON_BIT(REASON_RELATIVE_OFFSET) |
    REASON_BIT(REASON_MAYBE_UNNAMED) | REASON_BIT(REASON_STRING_TAIL) | undefended;

bool may_be_defended(const struct plan *plan, const struct object *object)
{
    return !(why_pinned(plan, object)->all & undefended);
}

uint32_t proven_owner(const struct program *program, const struct reference *reference)
{
    const struct object *owner =
        reference->owner == NONE ? NULL : &program->objects->at[reference->owner];
    return owner && reference->scope.kind >= SCOPE_INPUT_SECTION &&
                   reference->scope.start >= owner->start && reference->scope.end <= owner->end
               ? reference->owner
               : NONE;
}

static void mark(const struct program *program, struct defence *defences,
                 const struct object *object, bool escapes)
{
    if (!object)
        return;
    defences[object - program->objects->at].is_addressed = true;
    defences[object - program->objects->at].escapes |= escapes;
}

/* An address that starts nothing may be the end of the global before, or a base of the next. */
static void mark_by_position(const struct program *program, struct defence *defences,
                             const struct address_use *use)
{
    const struct object *inside = object_at(program->objects, use->address);
    const uint8_t *first = image_bytes_at(program->image, use->address, 1);
    mark(program, defences, inside ? inside : object_at(program->objects, use->address - 1),
         use->escapes);
    /* An array's end pointer looks just like the start of what follows it. */
    const struct object *before = object_at(program->objects, use->address - 1);
    if (use->escapes && before && before->end == use->address &&
        before->end - before->start > sizeof(uint64_t))
        mark(program, defences, before, true);
    if (inside ? inside->start == use->address : first && *first)
        return;
    size_t next = objects_starting_below(program->objects, use->address + 1);
    if (next < program->objects->count &&
        program->objects->at[next].start - use->address <= BIAS_WINDOW)
        mark(program, defences, &program->objects->at[next], use->escapes);
}

/* crtstuff takes the address of its empty clone table, which often stands at a global's edge. */
static bool is_start_up_code(const struct program *program, const struct reference *reference)
{
    return reference->insn != NONE &&
           takes_clone_table(program->code, function_of(program->code, reference->insn),
                             reference->target);
}

/* __dso_handle holds its own address. */
static bool is_handle(const struct program *program, const struct reference *reference)
{
    return reference->site == reference->target && !object_at(program->objects, reference->site);
}

static struct unproven_uses mark_uses(struct context *scratch, const struct plan *plan,
                                      const struct provenance *provenance, struct defence *defences)
{
    const struct program *program = plan->program;
    struct unproven_uses unproven = {0};
    EACH(const struct address_use, use, &provenance->uses) {
        const struct reference *reference = &program->references->at[use->reference];
        uint32_t owner = proven_owner(program, reference);
        if (owner != NONE) {
            mark(program, defences, &program->objects->at[owner], use->escapes);
        } else if (!is_start_up_code(program, reference) && !is_handle(program, reference) &&
                   !function_at(program->code, use->address)) {
            mark_by_position(program, defences, use);
            if (reference->owner == NONE)
                PUSH(scratch, &unproven.all, use->address);
            if (reference->owner == NONE && reference->insn != NONE &&
                !provenance->files[function_number(program->code,
                                                   function_of(program->code, reference->insn))])
                PUSH(scratch, &unproven.of_no_file, use->address);
        }
    }
    EACH(const struct symbol, symbol, &program->image->dynamic_symbols)
        if (symbol_occupies_memory(program->image, symbol))
            mark(program, defences, object_at(program->objects, symbol->value), true);
    EACH(const struct object, object, program->objects)
        if (why_pinned(plan, object)->all & reached_unseen)
            mark(program, defences, object, true);
    addresses_sort(&unproven.all);
    addresses_sort(&unproven.of_no_file);
    return unproven;
}

static void give_bounds(const struct plan *plan, const struct protection_options *options,
                        struct protection *protection, uint32_t index)
{
    const struct object *object = &plan->program->objects->at[index];
    struct defence *defence = &protection->of[index];
    if (!options->has_checks || !options->infers || !may_be_defended(plan, object) ||
        plan_moves_alone(plan, index))
        return;
    defence->has_bounds = defence->is_inferred = true;
    defence->has_pointer_bounds = defence->escapes;
    /* Following pointers slows all code, which a stray literal among moved ones is not worth.
     * Inside a group a redzone is only padding, which a long stride jumps. */
    protection->has_pointer_bounds |= defence->escapes && !object->is_literal &&
                                      (!defence->redzone || plan_joins_next(plan, index));
}

static enum global_state state_of(const struct plan *plan, const struct defence *defence,
                                  uint32_t index)
{
    if (defence->redzone || (defence->has_bounds && !defence->escapes))
        return GLOBAL_PROTECTED;
    return plan->group_of[index] == NONE ? GLOBAL_PINNED : GLOBAL_GROUPED;
}

struct protection plan_protection(struct context *ctx, const struct plan *plan,
                                  const struct provenance *provenance,
                                  const struct protection_options *options)
{
    const struct program *program = plan->program;
    struct context *scratch = context_child(ctx);
    struct protection protection = {.of = NEW(ctx, struct defence, program->objects->count)};
    const struct unproven_uses unproven = mark_uses(scratch, plan, provenance, protection.of);
    EACH(const struct group, group, &plan->groups)
        protection.of[group->last].redzone = group->redzone;
    if (options->has_shadow)
        find_free_redzones(ctx, plan, &unproven, options->has_checks && options->infers,
                           &protection);
    for (uint32_t i = 0; i < program->objects->count; i++)
        give_bounds(plan, options, &protection, i);
    for (uint32_t i = 0; i < program->objects->count; i++) {
        protection.of[i].has_pointer_bounds &= protection.has_pointer_bounds;
        protection.of[i].state = (uint8_t)state_of(plan, &protection.of[i], i);
    }
    if (options->has_checks && options->infers && provenance->thread_accesses.count)
        protection.thread_locals = find_thread_locals(ctx, program);
    if (options->has_checks && options->infers && !program->ignores_literals)
        protection.texts = find_texts(ctx, program);
    context_free(scratch);
    return protection;
}
