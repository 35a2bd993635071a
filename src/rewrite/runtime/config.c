#include "rewrite/runtime/config.h"

#include "support/text.h"

struct embedded_runtime embed_runtime(const struct program *program,
                                      const struct runtime_choice *choice, struct draft *draft)
{
    struct embedded_runtime runtime = {program, choice, .draft = draft};
    memcpy(&runtime.config, choice->image, sizeof runtime.config);
    return runtime;
}

void add_runtime_state(struct embedded_runtime *runtime)
{
    runtime->state = draft_add(runtime->draft, OWN_SECTION_PREFIX "state", SHT_PROGBITS, 8,
                               sizeof(struct runtime_state));
    store_le(draft_content(runtime->draft, runtime->state) +
                 offsetof(struct runtime_state, window.start),
             sizeof(uint64_t), WINDOW_CLOSED);
}

enum {
    WIDEST_ACCESS = 64 /* A test covers this much from its start, which alone must be inside. */
};

/* A global has its own entry and at most one vacated range, and an area one front. */
static uint64_t most_entries(const struct program *program)
{
    return 2 * program->objects->count + AREA_COUNT;
}

void add_bounds_zones(struct embedded_runtime *runtime, const struct bounds *bounds)
{
    if (bounds->checks.count)
        runtime->zones = draft_add(runtime->draft, OWN_SECTION_PREFIX "zones", SHT_NOBITS, 8,
                                   bounds->checks.count * sizeof(struct bounds_zone) +
                                       most_entries(runtime->program));
}

struct extent find_window(const struct embedded_runtime *runtime, const text_vec *texts)
{
    const struct program *program = runtime->program;
    const struct runtime_kind *kind = runtime->choice->kind;
    if ((kind->shadow != SHADOW_WINDOW && kind->asan != ASAN_IF_PRESENT) ||
        !program->objects->count)
        return (struct extent){0, 0};
    uint64_t first = align_down(
        MIN(program->objects->at[0].start, texts->count ? texts->at[0].start : UINT64_MAX),
        SHADOW_GRANULE);
    return (struct extent){first - MIN(first, WIDEST_ACCESS),
                           draft_next_address(runtime->draft, SHADOW_GRANULE)};
}

/* A function of the input that an added ASan must get to call, or 0. */
static uint64_t own_hook(const struct embedded_runtime *runtime, const char *name)
{
    const struct image *image = runtime->program->image;
    const struct symbol *hook = symbols_find(&image->dynamic_symbols, name);
    hook = hook ? hook : symbols_find(&image->symbols, name);
    return hook && hook->type == STT_FUNC && runtime->choice->needed ? hook->value : 0;
}

void add_workspace(struct embedded_runtime *runtime)
{
    const struct runtime_kind *kind = runtime->choice->kind;
    uint64_t size = kind->workspace + most_entries(runtime->program) * kind->workspace_per_entry;
    if (runtime->window.end) /* A file uses its own shadow or ASan's descriptors, never both. */
        size = MAX(size,
                   (runtime->window.end - runtime->window.start + WIDEST_ACCESS) / SHADOW_GRANULE);
    if (own_hook(runtime,
                 OPTIONS_HOOK)) /* ASan has read them before the descriptors are written. */
        size = MAX(size, ASAN_OPTIONS_ROOM);
    if (size)
        runtime->workspace =
            draft_add(runtime->draft, OWN_SECTION_PREFIX "work", SHT_NOBITS, 8, size);
}

struct table_reader runtime_frames(const struct embedded_runtime *runtime)
{
    const struct runtime_config *config = &runtime->config;
    struct cursor in = {.bytes = runtime->choice->image + config->unwind_start,
                        .size = config->unwind_size};
    return (struct table_reader){in, runtime_entry(runtime, config->unwind_start)};
}

/* No loader serves a static executable, so the runtime takes the place of its first constructor,
 * and then calls that. */
int hook_static_start(struct embedded_runtime *runtime, reloc_vec *relocs)
{
    const struct image *image = runtime->program->image;
    if (!runtime->program->input->is_static)
        return 0;
    const struct section *array = image_section_typed(image, SHT_PREINIT_ARRAY);
    if (!array || !array->size || runtime->program->input->libc == LIBC_MUSL)
        array = image_section_typed(image, SHT_INIT_ARRAY);
    uint8_t *slot = array ? draft_edit(runtime->draft, array->address, sizeof(uint64_t)) : NULL;
    if (!slot && !runtime->program->objects->count)
        return 0; /* It has nothing to start for. */
    if (!slot)
        return fail(runtime->draft->ctx, ERR_UNSUPPORTED,
                    "%s: it has no constructors among which the runtime could start; link it with "
                    "the C library's start files",
                    image->path);
    uint64_t start = runtime_entry(runtime, runtime->config.start);
    uint64_t first = load_le(slot, sizeof start);
    EACH(struct reloc, reloc, relocs) {
        if (reloc->address == array->address) {
            first = (uint64_t)reloc->addend;
            reloc->addend = (int64_t)start;
        }
    }
    const struct section *code = image_section_at(image, first);
    if (!code || !(code->flags & SHF_EXECINSTR))
        return image_damaged(image, "its first constructor is not code");
    if (load_le(slot, sizeof start) == first)
        store_le(slot, sizeof start, start);
    runtime->config.init = first;
    return 0;
}

static uint64_t dynamic_value(const struct image *image, int64_t tag)
{
    const GElf_Dyn *entry = image_dynamic(image, tag);
    return entry ? entry->d_un.d_val : 0;
}

static void configure_loading(struct embedded_runtime *runtime, const struct plan *plan)
{
    struct runtime_config *config = &runtime->config;
    const struct area *areas = plan->areas;
    config->copied_end = areas[AREA_BSS].size ? areas[AREA_BSS].address : UINT64_MAX;
    config->rodata_start = areas[AREA_RODATA].address;
    config->rodata_size = areas[AREA_RODATA].size;
    config->rodata_is_executable = areas[AREA_RODATA].is_executable;
    config->entry_point = runtime->program->image->header.e_entry;
    /* musl runs the libraries' constructors, too, only after the entry point. */
    const struct input *input = runtime->program->input;
    if (input->is_static || (input->libc == LIBC_MUSL && !input->is_library))
        runtime->draft->entry_point = runtime_entry(runtime, config->enter);
}

/* The runtime calls those whose dynamic tags it takes over. */
static void configure_constructors(struct runtime_config *config, const struct input *input)
{
    const struct image *image = input->image;
    const bool is_musl = input->libc == LIBC_MUSL;
    config->is_library = input->is_library;
    if (input->is_library && !is_musl) {
        config->init = dynamic_value(image, DT_INIT);
        config->fini = dynamic_value(image, DT_FINI);
    } else if (!input->is_static) {
        config->preinit_array = dynamic_value(image, is_musl ? DT_INIT_ARRAY : DT_PREINIT_ARRAY);
        config->preinit_count =
            dynamic_value(image, is_musl ? DT_INIT_ARRAYSZ : DT_PREINIT_ARRAYSZ) / sizeof(uint64_t);
    }
}

static bool poisons_itself(const struct image *image)
{
    EACH(const struct symbol, symbol, &image->dynamic_symbols)
        if (text_starts(symbol->name, "__asan_poison_") ||
            text_starts(symbol->name, "__sanitizer_annotate_"))
            return true;
    return false;
}

void configure_runtime(struct embedded_runtime *runtime, const struct plan *plan,
                       const struct copies *copies, const struct manifest_output *manifest,
                       const struct rewrite_options *options)
{
    struct runtime_config *config = &runtime->config;
    const struct draft *draft = runtime->draft;
    const struct section *relro = draft_section(draft, plan->areas[AREA_RELRO].section);
    config->state_distance = (int64_t)(state_address(runtime, 0) - config->self);
    config->manifest = draft_section(draft, manifest->section)->address;
    config->entry_count = manifest->entry_count;
    config->sorted_count = manifest->sorted_count;
    config->bounds_checks = manifest->bounds_table;
    config->texts = manifest->text_table;
    config->text_count = manifest->text_count;
    config->text_name = manifest->text_name;
    config->thread_locals = manifest->thread_local_table;
    config->thread_local_count = manifest->thread_local_count;
    config->window_start = runtime->window.start;
    config->window_size = runtime->window.end - runtime->window.start;
    config->bounds_zones = draft_section(draft, runtime->zones)->address;
    config->bounds_count = copies->bounds->checks.count;
    config->stubs = copies->stubs.start;
    config->stub_shift = (unsigned)__builtin_ctz(runtime->program->arch->stub_size);
    config->image_start =
        runtime->program->image->sections.at[runtime->program->image->loaded.at[0]].address;
    config->least_redzone = options->redzone;
    config->has_strict_loads = options->strict_loads;
    config->poisons_itself = poisons_itself(runtime->program->image);
    config->workspace = draft_section(draft, runtime->workspace)->address;
    config->relro_start = relro->address;
    config->relro_size = relro->size;
    config->dynamic_start = runtime->sealed.start;
    config->dynamic_size = runtime->sealed.end - runtime->sealed.start;
    config->own_options = own_hook(runtime, OPTIONS_HOOK);
    config->on_death = own_hook(runtime, FUZZER_DEATH_HOOK);
    config->page_size = draft->page_size;
    if (config->load)
        configure_loading(runtime, plan);
    configure_constructors(config, runtime->program->input);
    memcpy(draft_content(draft, copies->section), config, sizeof *config);
}
