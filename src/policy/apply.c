#include "policy/apply.h"

#include "analyze/names.h"
#include "analyze/sources.h"
#include "image/dwarf/variables.h"
#include "support/text.h"

struct judge {
    struct context *scratch;
    const struct program *program;
    const struct ignorelist *list;
    struct ignore_search search;
    string_vec *object_names, *function_names; /* Every alias, and each as its source spells it. */
};

/* f.cold, f.part.0 and f.constprop.0 are all f. */
static void add_function_name(const struct judge *judge, string_vec *names, const char *symbol)
{
    size_t length = strcspn(symbol, ".");
    name_spellings(judge->scratch, symbol, names);
    if (length && symbol[length])
        name_spellings(judge->scratch, context_format(judge->scratch, "%.*s", (int)length, symbol),
                       names);
}

static void collect_names(const struct judge *judge)
{
    const struct program *program = judge->program;
    EACH(const struct object, object, program->objects)
        if (object->is_literal)
            PUSH(judge->scratch, &judge->object_names[object - program->objects->at], object->name);
    EACH(const struct symbol, symbol, &program->image->symbols) {
        if (!symbol_in_section(symbol) || symbol->type == STT_TLS || symbol->type == STT_SECTION)
            continue;
        const struct object *object =
            symbol->size ? object_at(program->objects, symbol->value) : NULL;
        const struct function *function = function_at(program->code, symbol->value);
        if (object && judge->list->entries[ENTITY_GLOBAL].count)
            name_spellings(judge->scratch, symbol->name,
                           &judge->object_names[object - program->objects->at]);
        if (function && function->start == symbol->value &&
            judge->list->entries[ENTITY_FUNCTION].count)
            add_function_name(judge, &judge->function_names[function - program->code->functions.at],
                              symbol->name);
    }
}

/* clang matches a path as its command line spelt it, and DWARF does not keep the spelling. */
static const struct ignore_entry *find_path(const struct judge *judge, enum entity entity,
                                            const char *path, const char *folder)
{
    if (!path || !judge->list->entries[entity].count)
        return NULL;
    struct context *ctx = context_child(judge->scratch);
    string_vec spellings = {0};
    if (folder && text_starts(path, folder) && path[strlen(folder)] == '/')
        path += strlen(folder) + 1;
    while (text_starts(path, "./"))
        path += 2;
    PUSH(ctx, &spellings, path);
    if (*path != '/')
        PUSH(ctx, &spellings, context_format(ctx, "./%s", path));
    if (*path != '/' && folder)
        PUSH(ctx, &spellings, context_format(ctx, "%s/%s", folder, path));
    const struct ignore_entry *entry = ignorelist_find(&judge->search, entity, &spellings);
    context_free(ctx);
    return entry;
}

static const struct ignore_entry *either(const struct ignore_entry *first,
                                         const struct ignore_entry *second)
{
    return first ? first : second;
}

/* As in clang, each kind of entry is judged by itself, and any one of them is enough. */
static void judge_thing(const struct judge *judge, enum entity entity, const string_vec *names,
                        const struct source *source, uint64_t address, struct doubt *doubt)
{
    const struct section *section = image_section_at(judge->program->image, address);
    const char *section_name = section ? section->name : "";
    /* All are asked, so that none is later said to match nothing. */
    const struct ignore_entry *entry =
        either(ignorelist_find(&judge->search, entity, names),
               ignorelist_find(&judge->search, ENTITY_SECTION, &(string_vec){&section_name, 1, 1}));
    if (source) {
        entry = either(entry, find_path(judge, ENTITY_SOURCE, source->file, source->folder));
        entry = either(entry, find_path(judge, ENTITY_MAIN_FILE, source->unit, source->folder));
    }
    if (entry)
        doubt_raise_for_option(doubt, REASON_IGNORE_LIST,
                               context_format(judge->program->ctx, "%s names it", entry->place));
}

struct inlined_search {
    const struct judge *judge;
    bool *is_exempt;
    const char *recent; /* The ranges of one copy come together. */
    bool is_listed;
};

static void judge_inlined(void *argument, uint64_t start, uint64_t end, const char *name)
{
    struct inlined_search *search = argument;
    const struct code *code = search->judge->program->code;
    if (name != search->recent) {
        struct context *ctx = context_child(search->judge->scratch);
        string_vec names = {0};
        name_spellings(ctx, name, &names);
        search->is_listed =
            ignorelist_find(&search->judge->search, ENTITY_FUNCTION, &names) != NULL;
        search->recent = name;
        context_free(ctx);
    }
    /* A linker points the ranges of discarded code outside all functions. */
    if (!search->is_listed || !function_at(code, start))
        return;
    for (size_t i = key_index_count_below(&code->insn_index, start);
         i < code->insns.count && insn_address(code, i) < end; i++)
        search->is_exempt[i] = true;
}

/* By instruction: whether DWARF puts it in an inlined copy of a function that the list names. */
static const bool *find_inlined_copies(const struct judge *judge)
{
    const struct program *program = judge->program;
    if (!judge->list->entries[ENTITY_FUNCTION].count)
        return NULL;
    struct inlined_search search = {judge, .is_exempt =
                                               NEW(program->ctx, bool, program->code->insns.count)};
    visit_definitions(judge->scratch, program->image,
                      &(struct definition_visitor){.inlined = judge_inlined, .argument = &search});
    return search.is_exempt;
}

/* For a global that is none of the program's objects. */
static bool is_ignored(const struct judge *judge, const char *symbol, const char *section)
{
    string_vec names = {0};
    name_spellings(judge->scratch, symbol, &names);
    return ignorelist_find(&judge->search, ENTITY_GLOBAL, &names) ||
           ignorelist_find(&judge->search, ENTITY_SECTION, &(string_vec){&section, 1, 1});
}

static const bool *find_ignored_thread_locals(const struct judge *judge)
{
    const struct image *image = judge->program->image;
    bool *ignored = NEW(judge->program->ctx, bool, image->symbols.count);
    EACH(const struct symbol, symbol, &image->symbols)
        if (symbol->type == STT_TLS && symbol_in_section(symbol))
            ignored[symbol - image->symbols.at] =
                is_ignored(judge, symbol->name, image->sections.at[symbol->section].name);
    return ignored;
}

static struct doubt *copy_doubts(struct context *ctx, const struct doubt *doubts, size_t count)
{
    return context_copy(ctx, doubts, count * sizeof *doubts);
}

struct program leave_ignored_alone(const struct program *program, const struct ignorelist *list)
{
    size_t entries = 0;
    for (enum entity entity = 0; entity < ENTITY_COUNT; entity++)
        entries += list->entries[entity].count;
    if (!entries)
        return *program;
    struct context *scratch = context_child(program->ctx);
    const struct judge judge = {scratch,
                                program,
                                list,
                                ignorelist_begin(scratch, list),
                                NEW(scratch, string_vec, program->objects->count),
                                NEW(scratch, string_vec, program->code->functions.count)};
    collect_names(&judge);
    struct sources sources = {0};
    if (list->entries[ENTITY_SOURCE].count || list->entries[ENTITY_MAIN_FILE].count)
        sources = sources_find(scratch, program);
    if (sources.of_object && !sources.has_dwarf)
        context_warn(program->ctx,
                     "%s: without debug information, src: and mainfile: match only statics, by "
                     "bare file name; compile with -g",
                     program->image->path);

    struct doubt *pinned = copy_doubts(program->ctx, program->pinned, program->objects->count);
    struct doubt *unchecked =
        copy_doubts(program->ctx, program->unchecked, program->code->functions.count);
    for (size_t i = 0; i < program->objects->count; i++)
        judge_thing(&judge, ENTITY_GLOBAL, &judge.object_names[i],
                    sources.of_object ? &sources.of_object[i] : NULL, program->objects->at[i].start,
                    &pinned[i]);
    for (size_t i = 0; i < program->code->functions.count; i++)
        judge_thing(&judge, ENTITY_FUNCTION, &judge.function_names[i],
                    sources.of_function ? &sources.of_function[i] : NULL,
                    program->code->functions.at[i].start, &unchecked[i]);
    struct program result = *program;
    result.is_exempt = find_inlined_copies(&judge);
    result.is_ignored_thread_local = find_ignored_thread_locals(&judge);
    result.ignores_literals = is_ignored(&judge, STRING_LITERAL_NAME, ".rodata");
    ignorelist_finish(&judge.search, program->image->path);
    context_free(scratch);
    result.pinned = pinned;
    result.unchecked = unchecked;
    return result;
}

struct program leave_all_unchecked(const struct program *program)
{
    struct doubt *unchecked =
        copy_doubts(program->ctx, program->unchecked, program->code->functions.count);
    for (size_t i = 0; i < program->code->functions.count; i++)
        doubt_raise_first(&unchecked[i], REASON_NO_CHECKS, NULL);
    struct program result = *program;
    result.unchecked = unchecked;
    return result;
}
