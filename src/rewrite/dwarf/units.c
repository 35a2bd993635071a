/* Units are translated side by side, since each edits its own entries in place. Those that share
 * abbreviations or addresses store equal bytes there. Their lists are then written in order. */
#include <dwarf.h>

#include "rewrite/dwarf/job.h"

static uint64_t root_offset(struct debug_job *job, unsigned name, unsigned old_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Die *root = &job->unit.root;
    return dwarf_attr(root, name, &attribute) || dwarf_attr(root, old_name, &attribute)
               ? field_value(job, &attribute)
               : 0;
}

static bool read_unit(struct debug_job *job, Dwarf_CU *handle)
{
    struct debug_unit *unit = &job->unit;
    uint8_t address_size;
    *unit =
        (struct debug_unit){.ranges.bytes.ctx = job->scratch, .locations.bytes.ctx = job->scratch};
    if (dwarf_cu_info(handle, &unit->version, &unit->kind, &unit->root, NULL, NULL, &address_size,
                      &unit->offset_size) ||
        !unit->root.addr || address_size != ADDRESS_SIZE) {
        debug_damaged(job, "a unit is of an unknown kind");
        return false;
    }
    unit->section = unit->version < 5 && unit->kind == DW_UT_type ? DEBUG_TYPES : DEBUG_INFO;
    unit->offset = dwarf_dieoffset(&unit->root) - dwarf_cuoffset(&unit->root);
    return true;
}

static void translate_unit(struct debug_job *job)
{
    struct debug_unit *unit = &job->unit;
    unit->addr_base = root_offset(job, DW_AT_addr_base, DW_AT_GNU_addr_base);
    unit->loclists_base = root_offset(job, DW_AT_loclists_base, DW_AT_loclists_base);
    if (dwarf_lowpc(&unit->root, &unit->base))
        unit->base = 0;
    translate_entries(job);
    PUSH(job->scratch, &job->units, *unit);
}

/* The last shard also takes .debug_types. */
static void translate_shard(struct debug_job *shard, uint64_t start, uint64_t end)
{
    Dwarf_CU *handle = NULL;
    int status = 0;
    shard->list.ctx = shard->scratch;
    if (!debug_info_open(shard->scratch, &shard->in))
        debug_damaged(shard, dwarf_errmsg(-1));
    while (!shard->damage &&
           !(status = dwarf_get_units(shard->in.dwarf, handle, &handle, NULL, NULL, NULL, NULL)) &&
           read_unit(shard, handle)) {
        uint64_t place = shard->unit.section == DEBUG_INFO
                             ? shard->unit.offset
                             : shard->in.sections[DEBUG_INFO].size - 1;
        if (place >= end)
            break;
        if (place >= start)
            translate_unit(shard);
    }
    if (status < 0)
        debug_damaged(shard, "a unit has a bad header");
}

static void merge_shard(struct debug_job *job, struct debug_job *shard)
{
    EACH(const struct debug_unit, unit, &shard->units) {
        job->unit = *unit;
        finish_lists(job);
        if (job->in.sections[DEBUG_ARANGES].size && unit->section == DEBUG_INFO)
            add_unit_to_aranges(job);
    }
    EACH(const struct found_definition, found, &shard->found)
        if (!job->definitions[found->object].file)
            job->definitions[found->object] = (struct definition){
                context_format(job->plan->program->ctx, "%s", found->definition.file),
                .line = found->definition.line, .has_line = true};
    job->has_split_units |= shard->has_split_units;
}

void translate_units(struct debug_job *job)
{
    debug_translate_shards(job, &(struct debug_sharding){DEBUG_INFO, translate_shard, merge_shard});
}
