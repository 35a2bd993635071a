/* The pipeline. src/layout chooses offsets, this folder changes bytes, src/verify judges them. */
#include "rewrite/rewrite.h"

#include "policy/apply.h"
#include "rewrite/checks/loops.h"
#include "rewrite/claims.h"
#include "rewrite/code/probes.h"
#include "rewrite/code/trampolines.h"
#include "rewrite/data.h"
#include "rewrite/dwarf/dwarf.h"
#include "rewrite/elf/dynamic.h"
#include "rewrite/elf/headers.h"
#include "rewrite/input.h"
#include "rewrite/runtime/imports.h"
#include "rewrite/symbols.h"
#include "rewrite/unwind/eh_frame.h"
#include "verify/records.h"
#include "verify/rewritten.h"

enum {
    NEW_LOADS = 4,
    /* Copies, with their stubs and tables, stay well within this many times the input's code. */
    CODE_GROWTH = 16,
};

/* The memory that moved globals may take, if code is still to reach across it. */
static uint64_t room_for_data(const struct rewrite *rewrite)
{
    const struct program *program = &rewrite->program;
    uint64_t taken = image_top(program->image) + NEW_LOADS * program->arch->page_size +
                     program->arch->reach / 64 + program->objects->count * ASAN_WORKSPACE_PER_ENTRY;
    EACH(const struct function, function, &program->code->functions)
        taken += CODE_GROWTH * (function->end - function->start);
    uint64_t reach = program->arch->reach;
    const struct runtime_kind *kind = rewrite->runtime.kind;
    if (kind->shadow == SHADOW_WINDOW || kind->asan == ASAN_IF_PRESENT) /* A shadow lies between. */
        reach -= reach / (SHADOW_GRANULE + 1);
    return reach - MIN(taken, reach);
}

/* Guard pages stand only beside globals that move. A link has no better evidence to ask for. */
static int check_guards(const struct rewrite *rewrite)
{
    const struct program *program = &rewrite->program;
    bool lacks_evidence = false;
    EACH(const struct object, object, program->objects)
        lacks_evidence |= doubt_has(why_pinned(&rewrite->plan, object), REASON_UNPROVEN);
    if (!rewrite->plan.guards || rewrite->plan.groups.count || !lacks_evidence || rewrite->link)
        return 0;
    return fail(rewrite->ctx, ERR_UNSUPPORTED,
                "%s: guard pages need globals to move, and none is proven safe to; %s, or use "
                "--runtime trap",
                rewrite->input, reason_text(REASON_UNPROVEN)->remedy);
}

/* Defends the globals that stay in place, and the members of groups. */
static void plan_defences(struct rewrite *rewrite)
{
    const struct rewrite_options *options = &rewrite->options;
    const struct protection_options defences = {
        .has_checks =
            options->checks != CHECKS_NONE && rewrite->runtime.kind->shadow != SHADOW_NONE,
        .infers = !options->exact,
        .has_shadow = !rewrite->plan.guards,
        .has_strict_loads = options->strict_loads,
    };
    struct context *scratch = context_child(rewrite->ctx);
    const struct provenance provenance =
        find_provenance(scratch, &rewrite->program, checked_accesses(options));
    rewrite->protection = plan_protection(rewrite->ctx, &rewrite->plan, &provenance, &defences);
    rewrite->bounds =
        plan_bounds(rewrite->ctx, &rewrite->plan, &rewrite->protection, &provenance, &defences);
    context_free(scratch);
}

int rewrite_prepare(struct rewrite *rewrite)
{
    const struct rewrite_options *options = &rewrite->options;
    const struct program *program = &rewrite->program;
    struct program analyzed;
    TRY(read_input(rewrite->ctx, rewrite->input, options->debug_file, rewrite->link,
                   &rewrite->file));
    TRY(runtime_choose(&rewrite->file, options, &rewrite->runtime));
    /* A guard page for each would take more mappings than the named globals can spare. */
    rewrite->file.wants_literals = !rewrite->runtime.guards;
    TRY(analyze_program(&rewrite->file, &analyzed));
    rewrite->program = leave_ignored_alone(&analyzed, &options->ignored);
    if (options->checks == CHECKS_NONE || rewrite->runtime.kind->shadow == SHADOW_NONE)
        rewrite->program = leave_all_unchecked(program);

    const struct plan_options layout = {options->redzone, options->keep_sections,
                                        room_for_data(rewrite), .guards = rewrite->runtime.guards};
    plan_layout(program, &layout, &rewrite->plan);
    TRY(check_guards(rewrite));
    file_release(program->image->file);
    plan_defences(rewrite);
    rewrite->case_maps = plan_case_maps(program);
    rewrite->unmet = check_requirements(program, &rewrite->protection, options->required,
                                        rewrite->runtime.kind->shadow != SHADOW_NONE);
    return 0;
}

static struct buffer note_bytes(const struct rewrite *rewrite, uint64_t input_hash)
{
    const struct section *manifest = draft_section(rewrite->draft, rewrite->manifest.section);
    struct buffer out = {.ctx = rewrite->ctx};
    note_write(&out,
               &(struct note){.version = NOTE_FORMAT_VERSION,
                              .input_hash = input_hash,
                              .manifest_address = manifest->address,
                              .manifest_size = manifest->size,
                              .entry_count = rewrite->manifest.entry_count,
                              .runtime = rewrite->runtime.kind->name,
                              .options = rewrite_options_text(rewrite->ctx, &rewrite->options)});
    return out;
}

/* Everything that existing code or data may refer to gets its address first. */
static void place_data(struct rewrite *rewrite)
{
    struct draft *draft = rewrite->draft;
    struct embedded_runtime *runtime = &rewrite->embedded;
    const bool has_guard_pages = rewrite->plan.guards;
    draft_open_segment(
        draft,
        PF_R | (rewrite->plan.areas[AREA_RODATA].is_executable && !has_guard_pages ? PF_X : 0));
    reserve_late_table(draft);
    /* llvm-strip aligns a load as it does an earlier header at the same offset, like PT_INTERP. */
    rewrite->note = draft_add(draft, NOTE_SECTION, SHT_NOTE, 4, note_bytes(rewrite, 0).size);
    displace_sections(draft);
    if (!has_guard_pages)
        add_area(draft, &rewrite->plan, AREA_RODATA);
    copies_place_maps(&rewrite->copies);

    draft_open_segment(draft,
                       PF_R | PF_W | (rewrite->plan.areas[AREA_DATA].is_executable ? PF_X : 0));
    runtime->sealed = place_dynamic_section(draft, &rewrite->program, &rewrite->strings);
    if (!has_guard_pages)
        add_area(draft, &rewrite->plan, AREA_RELRO);
    add_runtime_state(runtime);
    for (enum area_kind kind = has_guard_pages ? AREA_RODATA : AREA_DATA; kind < AREA_COUNT; kind++)
        add_area(draft, &rewrite->plan, kind);
    add_bounds_zones(runtime, &rewrite->bounds);
    runtime->window = find_window(runtime, &rewrite->protection.texts);
    add_workspace(runtime);
}

/* Linux puts the heap, the stacks and other mappings above an executable, but maps a static PIE
 * among them. Where that does not hold, a screen costs time and no detection. */
static bool has_screens(const struct rewrite *rewrite)
{
    const struct runtime_kind *kind = rewrite->runtime.kind;
    const struct input *input = &rewrite->file;
    return kind->shadow == SHADOW_WINDOW && !kind->asan && input->arch->detours &&
           !input->is_library && (input->is_non_pie || !input->is_static) &&
           !rewrite->options.unoptimized;
}

static int add_code(struct rewrite *rewrite)
{
    struct draft *draft = rewrite->draft;
    struct embedded_runtime *runtime = &rewrite->embedded;
    draft_open_segment(draft, PF_R | PF_X);
    runtime->config.self = draft_next_address(draft, COPIES_ALIGN);
    const struct check_setup setup = {
        .shadow = rewrite->runtime.kind->shadow,
        .state = state_address(runtime, 0),
        .window = state_address(runtime, offsetof(struct runtime_state, window)),
        .window_size =
            rewrite->runtime.kind->asan ? 0 : runtime->window.end - runtime->window.start,
        .screen = state_address(runtime, offsetof(struct runtime_state, screen)),
        .has_screens = has_screens(rewrite),
        .ranges = state_address(runtime, offsetof(struct runtime_state, ranges)),
        .has_pointer_bounds = rewrite->protection.has_pointer_bounds,
        .has_texts = rewrite->protection.texts.count != 0,
        .everything = state_address(runtime, offsetof(struct runtime_state, everything)),
        .results = state_address(runtime, offsetof(struct runtime_state, results)),
        .zones = draft_section(draft, runtime->zones)->address,
        .head = runtime->config.self,
        .handler = runtime_entry(runtime, runtime->config.check),
    };
    struct context *scratch = context_child(draft->ctx);
    site_vec sites =
        choose_sites(scratch, &rewrite->operands, &rewrite->bounds, &rewrite->options, &setup);
    struct buffer head = {.ctx = scratch};
    buffer_append(&head, rewrite->runtime.image, runtime->config.unwind_start);
    rewrite->copies.admissions =
        describe_loops(&rewrite->operands, &rewrite->bounds, &setup, &sites, &head);
    TRY(copies_write(&rewrite->copies, sites, &setup, &head));
    context_free(scratch);
    return 0;
}

/* gdb relocates a file's symbols by its .text. It can do without only in a file of two loads. */
static void ensure_text_section(struct draft *draft)
{
    const uint64_t size = sizeof(uint32_t);
    if (!image_section_named(draft->image, ".text"))
        draft_section(draft, draft_add(draft, ".text", SHT_PROGBITS, size, size))->flags |=
            SHF_EXECINSTR;
}

static void add_dynamic_tables(struct rewrite *rewrite)
{
    const struct embedded_runtime *runtime = &rewrite->embedded;
    if (!image_section_typed(rewrite->program.image, SHT_DYNAMIC)) {
        edit_relocs_in_place(rewrite->draft, &rewrite->relocs);
        return;
    }
    struct dynsym dynsym = dynsym_begin(rewrite->draft);
    EACH(struct string_tag, string, &rewrite->strings)
        string->offset = buffer_string(&dynsym.strings, string->text);
    const struct runtime_hooks hooks = {
        .strings = &rewrite->strings,
        .start = runtime_entry(runtime, runtime->config.start),
        .finish = runtime_entry(runtime, runtime->config.finish),
        .start_array = state_address(runtime, offsetof(struct runtime_state, preinit)),
    };
    link_runtime(runtime, rewrite->copies.section, &dynsym, &rewrite->relocs);
    write_dynamic_tables(&rewrite->program, &hooks, &dynsym, &rewrite->relocs);
}

static int build_draft(struct rewrite *rewrite, struct context *ctx, struct output *output)
{
    const struct program *program = &rewrite->program;
    const struct image *image = program->image;
    const struct plan *plan = &rewrite->plan;
    const struct copies *copies = &rewrite->copies;
    struct embedded_runtime *runtime = &rewrite->embedded;
    size_t new_segments = NEW_LOADS + 1 + !image_segment_typed(image, PT_GNU_EH_FRAME);
    uint64_t page_size = program->arch->page_size;
    struct draft *draft = rewrite->draft =
        draft_new(ctx, image, output, page_size,
                  plan_headers(image, page_size, new_segments, may_read_notes_unseen(program)));
    *runtime = embed_runtime(program, &rewrite->runtime, draft);
    rewrite->copies = (struct copies){program, &rewrite->operands, &rewrite->bounds,
                                      &rewrite->case_maps, .draft = draft};
    place_data(rewrite);
    TRY(check_dynamic_readers(draft, program));
    /* Copies are made from the patched instructions, and before trampolines cover any. */
    TRY(patch_instructions(draft, plan, &rewrite->operands));
    TRY(add_code(rewrite));
    ensure_text_section(draft);
    file_release(image->file);
    add_trampolines(draft, copies);
    move_probes(draft, copies);
    file_release(image->file);
    /* A pointer may lead to a copy, and moved data takes its patched pointers along. */
    TRY(patch_pointers(draft, plan, copies, &rewrite->relocs));
    TRY(hook_static_start(runtime, &rewrite->relocs));
    fill_areas(draft, plan);
    move_symbols(draft, plan, copies,
                 (struct extent){runtime->config.self,
                                 runtime_entry(runtime, runtime->config.unwind_start)});
    context_progress(rewrite->ctx, "translating debug and unwind tables", 0, 0);
    const struct definition *definitions;
    TRY(translate_debug_info(draft, plan, copies, &definitions));

    draft_open_segment(draft, PF_R);
    TRY(add_manifest(draft, plan, &rewrite->protection, &rewrite->bounds, definitions,
                     &rewrite->manifest));
    add_dynamic_tables(rewrite);
    TRY(add_unwind_tables(draft, copies, runtime_frames(runtime)));
    configure_runtime(runtime, plan, copies, &rewrite->manifest, &rewrite->options);
    add_claims(draft, plan, copies);
    struct buffer note = note_bytes(rewrite, file_hash(image->file, 0, image->file->size));
    draft_replace(draft, rewrite->note, &note);
    draft_describe(draft, PT_NOTE, rewrite->note, true);
    return 0;
}

/* Records that were already out of place are not the rewrite's fault, but the user should know. */
static int verify_same_records(const struct rewrite *rewrite, struct image *image,
                               finding_vec *findings)
{
    finding_vec before = {0};
    TRY(verify_records(rewrite->file.image, &before));
    if (!before.count)
        return verify_records(image, findings);
    context_warn(rewrite->ctx, "%s: the records in %s were unsound already; see 'postsan verify'",
                 rewrite->input, before.at[0].section);
    return 0;
}

static int verify_output(struct rewrite *rewrite, const char *path)
{
    struct context *scratch = context_child(rewrite->ctx);
    struct image *image;
    finding_vec findings = {0};
    TRY(image_open(scratch, path, &image));
    image->path = rewrite->output;
    const struct note *note;
    TRY(note_read(image, &note));
    TRY(verify_rewritten(image, note, rewrite->file.image, &findings));
    TRY(verify_same_records(rewrite, image, &findings));
    if (findings.count)
        return fail(rewrite->ctx, ERR_INTERNAL,
                    "%s: the output failed verification (%s); please report this bug in postsan",
                    rewrite->input, findings.at[0].message);
    rewrite->output_size = image->file->size;
    rewrite->output_memory = image_memory(image);
    context_free(scratch);
    return 0;
}

int rewrite_emit(struct rewrite *rewrite, const char *path)
{
    struct output *output;
    rewrite->output = context_format(rewrite->ctx, "%s", path ? path : rewrite->input);
    TRY(output_begin(rewrite->ctx, rewrite->program.image->file,
                     (struct output_target){path, rewrite->options.backup_suffix}, &output));
    const struct search_needs needs = {rewrite->runtime.needed, rewrite->runtime.folder,
                                       rewrite->runs_from_output ? path : NULL};
    TRY(plan_search_path(&rewrite->file, &needs, &rewrite->strings));
    struct context *scratch = context_child(rewrite->ctx);
    TRY(build_draft(rewrite, scratch, output));
    context_progress(rewrite->ctx, "writing and verifying", 0, 0);
    TRY(draft_write(rewrite->draft));
    context_free(scratch);
    rewrite->draft = NULL;
    TRY(verify_output(rewrite, output_draft_path(output)));
    return output_commit(output);
}
