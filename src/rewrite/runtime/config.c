/* Telling the embedded runtime where things are. */
#include "rewrite/stages.h"

void add_runtime_state(struct rewrite *rewrite)
{
    rewrite->state = draft_add(rewrite->draft, OWN_SECTION_PREFIX "state", SHT_PROGBITS, 8,
                               sizeof(struct runtime_state));
    store_le(draft_content(rewrite->draft, rewrite->state) +
                 offsetof(struct runtime_state, window.start),
             sizeof(uint64_t), WINDOW_CLOSED);
}

/* A window runs from where the first global was to the workspace, which holds its shadow. */
static uint64_t open_window(struct rewrite *rewrite)
{
    enum {
        WIDEST_ACCESS = 64 /* A test covers this much from its start, which alone must be inside. */
    };
    const struct program *program = &rewrite->program;
    struct runtime_config *config = &rewrite->config;
    if (rewrite->runtime.kind->shadow != SHADOW_WINDOW || !program->objects.count)
        return 0;
    uint64_t first = align_down(program->objects.at[0].start, SHADOW_GRANULE);
    config->window_start = first - MIN(first, WIDEST_ACCESS);
    config->window_size = draft_next_address(rewrite->draft, SHADOW_GRANULE) - config->window_start;
    return (config->window_size + WIDEST_ACCESS) / SHADOW_GRANULE;
}

void add_workspace(struct rewrite *rewrite)
{
    memcpy(&rewrite->config, rewrite->runtime.image, sizeof rewrite->config);
    /* A global has its own entry and at most one vacated range, and an area one front. */
    uint64_t entries = 2 * rewrite->program.objects.count + AREA_COUNT;
    const struct runtime_kind *kind = rewrite->runtime.kind;
    if (rewrite->bounds.checks.count)
        rewrite->zones =
            draft_add(rewrite->draft, OWN_SECTION_PREFIX "zones", SHT_NOBITS, 8,
                      rewrite->bounds.checks.count * sizeof(struct bounds_zone) + entries);
    uint64_t size = kind->workspace + entries * kind->workspace_per_entry + open_window(rewrite);
    if (size)
        rewrite->workspace =
            draft_add(rewrite->draft, OWN_SECTION_PREFIX "work", SHT_NOBITS, 8, size);
}

/* No loader serves a static executable, so the runtime takes the place of its first constructor,
 * and then calls that. */
int hook_static_start(struct rewrite *rewrite)
{
    const struct image *image = rewrite->image;
    if (!rewrite->program.is_static)
        return 0;
    const struct section *array = image_section_typed(image, SHT_PREINIT_ARRAY);
    if (!array || !array->size)
        array = image_section_typed(image, SHT_INIT_ARRAY);
    uint8_t *slot = array ? draft_edit(rewrite->draft, array->address, sizeof(uint64_t)) : NULL;
    if (!slot)
        return fail(rewrite->ctx, ERR_UNSUPPORTED,
                    "%s: it has no constructors among which the runtime could start; link it with "
                    "the C library's start files",
                    rewrite->input);
    uint64_t start = runtime_entry(rewrite, rewrite->config.start);
    uint64_t first = load_le(slot, sizeof start);
    EACH(struct reloc, reloc, &rewrite->relocs) {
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
    rewrite->config.init = first;
    return 0;
}

static uint64_t dynamic_value(const struct image *image, int64_t tag)
{
    const GElf_Dyn *entry = image_dynamic(image, tag);
    return entry ? entry->d_un.d_val : 0;
}

static void configure_loading(struct rewrite *rewrite)
{
    struct runtime_config *config = &rewrite->config;
    const struct area *areas = rewrite->plan.areas;
    config->copied_end = areas[AREA_BSS].size ? areas[AREA_BSS].address : UINT64_MAX;
    config->rodata_start = areas[AREA_RODATA].address;
    config->rodata_size = areas[AREA_RODATA].size;
    config->rodata_is_executable = areas[AREA_RODATA].is_executable;
    config->entry_point = rewrite->image->header.e_entry;
    if (rewrite->program.is_static)
        rewrite->draft->entry_point = runtime_entry(rewrite, config->enter);
}

void configure_runtime(struct rewrite *rewrite)
{
    struct runtime_config *config = &rewrite->config;
    const struct draft *draft = rewrite->draft;
    const struct section *relro = draft_section(draft, rewrite->plan.areas[AREA_RELRO].section);
    config->state_distance = (int64_t)(state_address(rewrite, 0) - config->self);
    config->manifest = draft_section(draft, rewrite->manifest)->address;
    config->entry_count = rewrite->entry_count;
    config->bounds_zones = draft_section(draft, rewrite->zones)->address;
    config->bounds_count = rewrite->bounds.checks.count;
    config->stubs = rewrite->copies.stubs;
    config->stub_shift =
        (unsigned)__builtin_ctz(rewrite->program.arch->stub_size(&rewrite->copies.setup));
    config->image_start = rewrite->image->sections.at[rewrite->image->loaded.at[0]].address;
    config->least_redzone = rewrite->options.redzone;
    config->workspace = draft_section(draft, rewrite->workspace)->address;
    config->relro_start = relro->address;
    config->relro_size = relro->size;
    config->page_size = draft->page_size;
    if (config->load)
        configure_loading(rewrite);
    config->is_library = rewrite->program.is_library;
    if (config->is_library) {
        config->init = dynamic_value(rewrite->image, DT_INIT);
        config->fini = dynamic_value(rewrite->image, DT_FINI);
    } else if (!rewrite->program.is_static) {
        config->preinit_array = dynamic_value(rewrite->image, DT_PREINIT_ARRAY);
        config->preinit_count =
            dynamic_value(rewrite->image, DT_PREINIT_ARRAYSZ) / sizeof(uint64_t);
    }
    memcpy(draft_content(draft, rewrite->copies.section), config, sizeof *config);
}
