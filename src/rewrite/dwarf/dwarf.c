/* The debug sections as a whole: which are translated, which stay, and which must go. */
#include "rewrite/dwarf/dwarf.h"

#include "rewrite/dwarf/job.h"
#include "support/text.h"

enum {
    /* Lists may be shared, but a file that makes more of them than this is out to waste time. */
    LIST_GROWTH = 32,
};

/* These hold old addresses, or lead to a file that does. */
static const char *const stale_sections[] = {".gdb_index", ".gnu_debuglink", ".gnu_debugdata",
                                             ".stab", ".stabstr"};

static bool is_edited_in_place(enum debug_section section)
{
    return section <= DEBUG_ADDR || section == DEBUG_MACRO || section == DEBUG_FRAME;
}

static bool is_written_anew(enum debug_section section)
{
    return !is_edited_in_place(section) && (section < DEBUG_STR || section > DEBUG_STR_OFFSETS);
}

static void decompress(struct debug_job *job, struct draft *draft, uint32_t id)
{
    struct section *section = draft_section(draft, id);
    struct buffer bytes = {.ctx = draft->ctx};
    if (!section_decompress(section, &bytes)) {
        debug_damaged(job, "a section does not decompress");
        return;
    }
    if (text_starts(section->name, ".z"))
        section->name = context_format(draft->ctx, ".%s", section->name + 2);
    section->align = 1;
    draft_replace(draft, id, &bytes);
}

static void read_sections(struct debug_job *job, struct draft *draft)
{
    uint32_t *ids = job->ids;
    for (uint32_t id = 1; id < draft->sections.count; id++) {
        const struct section *section = draft_section(draft, id);
        if (!section_is_debug(section))
            continue;
        if (section_is_compressed(section))
            decompress(job, draft, id);
        for (enum debug_section i = 0; i < DEBUG_SECTION_COUNT; i++) {
            if (!text_equal(section->name, debug_section_name(i)))
                continue;
            if (ids[i])
                debug_damaged(job, "a section appears twice");
            ids[i] = id;
            job->in.sections[i] = (struct cursor){.bytes = section->bytes, .size = section->size};
            job->budget += LIST_GROWTH * section->size;
        }
    }
}

static void write_sections(const struct debug_job *job, struct draft *draft)
{
    const uint32_t *ids = job->ids;
    for (enum debug_section i = 0; i < DEBUG_SECTION_COUNT; i++) {
        if (job->out[i].size)
            draft_replace(draft,
                          ids[i] ? ids[i]
                                 : draft_add_unloaded(draft, debug_section_name(i), SHT_PROGBITS),
                          &job->out[i]);
        else if (ids[i] && is_written_anew(i))
            draft->sections.at[ids[i]].is_dropped = true;
    }
}

static int open_sections(struct context *scratch, void *argument)
{
    struct debug_job *job = argument;
    const struct draft *draft = job->map.copies->draft;
    for (enum debug_section i = 0; i < DEBUG_SECTION_COUNT; i++)
        job->out[i] = job->ids[i] && is_edited_in_place(i) ? draft_copy_section(draft, job->ids[i])
                                                           : (struct buffer){.ctx = draft->ctx};
    if (job->in.sections[DEBUG_INFO].size && !debug_info_open(scratch, &job->in))
        debug_damaged(job, dwarf_errmsg(-1));
    return 0;
}

static int follow_registers(struct context *scratch, void *argument)
{
    struct debug_job *job = argument;
    if (job->ids[DEBUG_INFO] && (job->ids[DEBUG_LOC] || job->ids[DEBUG_LOCLISTS]))
        job->clobbered = find_clobbered(scratch, job->map.copies);
    return 0;
}

static int translate(struct debug_job *job)
{
    TRY(parallel_pair(job->scratch, (struct task){open_sections, job},
                      (struct task){follow_registers, job}));
    translate_line_tables(job);
    translate_frames(job);
    if (!job->damage)
        translate_units(job);
    return 0;
}

int translate_debug_info(struct draft *draft, const struct plan *plan, const struct copies *copies,
                         const struct definition **definitions)
{
    struct debug_job job = {.scratch = context_child(draft->ctx), .plan = plan};
    job.map = code_map_new(job.scratch, copies);
    job.definitions = NEW(draft->ctx, struct definition, plan->program->objects->count);
    *definitions = NULL;
    read_sections(&job, draft);
    if (!job.damage)
        TRY(translate(&job));

    /* Left as it was, DWARF would show old values and put breakpoints inside trampolines. */
    EACH(struct output_section, output, &draft->sections)
        output->is_dropped |=
            (job.damage && section_is_debug(&output->header)) ||
            (output->header.type != SHT_NULL && !(output->header.flags & SHF_ALLOC) &&
             TEXT_AMONG(output->header.name, stale_sections) &&
             output - draft->sections.at != draft->image->section_names);
    if (job.damage) {
        context_warn(draft->ctx,
                     "%s: its debug information cannot be read (%s) and is left out, so reports "
                     "will have no lines; rebuild it with -g",
                     draft->image->path, job.damage);
    } else {
        write_sections(&job, draft);
        *definitions = job.definitions;
    }
    if (!job.damage && job.has_split_units)
        context_warn(draft->ctx,
                     "%s: its .dwo files describe the old code, so the output keeps lines but no "
                     "variables or inlined frames; compile without -gsplit-dwarf",
                     draft->image->path);
    context_free(job.scratch);
    return 0;
}
