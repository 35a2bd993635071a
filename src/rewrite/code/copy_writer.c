/* Writes the copies, their stubs and their detours. Each shard goes to the file as soon as it is
 * done. */
#include "rewrite/code/writer.h"

/* Bytes of the section that lie in a buffer. */
struct stretch {
    uint64_t address, size;
};

enum part {
    PART_CODE,
    PART_STUBS,
    PART_DETOURS,
    PART_COUNT
};

/* What a shard writes first. The parts follow, and then the depth changes. */
struct shard_head {
    struct stretch parts[PART_COUNT];
    uint64_t failure; /* An instruction whose copy cannot reach its target, or 0. */
};

struct job {
    const struct writer *writer;
    uint8_t *bounds_stubs; /* They are numbered across all shards, and so are written last. */
    int status;
};

struct shard {
    const struct job *job;
    struct shard_head head;
    struct buffer *out;
    uint64_t next_detour;
};

static uint8_t *place_of(const struct shard *shard, uint64_t address)
{
    uint8_t *bytes = shard->out->bytes + sizeof shard->head;
    for (const struct stretch *part = shard->head.parts; part < shard->head.parts + PART_COUNT;
         bytes += part++->size)
        if (address - part->address < part->size)
            return bytes + (address - part->address);
    return shard->job->bounds_stubs + (address - shard->job->writer->copies->stubs.start);
}

static void store(struct shard *shard, const struct assembly *out, uint32_t index)
{
    if (out->size)
        memcpy(place_of(shard, out->address), out->bytes, out->size);
    if (out->out_of_range && !shard->head.failure)
        shard->head.failure = insn_address(shard->job->writer->program->code, index);
    for (const struct stack_move *move = out->moves; move < out->moves + out->move_count; move++)
        buffer_append(shard->out, &(struct depth_change){out->address + move->offset, move->depth},
                      sizeof(struct depth_change));
}

static void note_clobbers(const struct copies *copies, uint32_t index, regset clobbers)
{
    if (copies->clobbers)
        copies->clobbers[index] |= clobbers;
}

static uint64_t stub_of(const struct writer *writer, const struct site *site)
{
    return writer->copies->stubs.start + (uint64_t)site->stub * writer->arch->stub_size;
}

/* Where to go on once a site is settled, with all that its test covers. `end` is that of the inline
 * part. */
static uint64_t after_test(const struct shard *shard, const struct site *site, uint64_t end)
{
    const struct site *last = LAST(&shard->job->writer->sites);
    while (site != last && !site[1].test_size)
        site++;
    return site != last && site[1].is_behind_screen ? shard->next_detour : end;
}

/* Writes a check at `at` with its detour and its stub, and returns where it ends. */
static uint64_t write_check(struct shard *shard, const struct workpiece *piece,
                            const struct site *site, uint64_t at)
{
    const struct writer *writer = piece->writer;
    struct copies *copies = writer->copies;
    const uint64_t stub = stub_of(writer, site), detour = shard->next_detour;
    const uint64_t access = piece->copy->address + copies->offset_of[site->access] +
                            slot_of(piece, site->access)->check_size;
    struct insn operand, span;
    const struct check check = check_at(writer, site, &operand);
    const struct check test = test_at(site, &check, &span);
    struct assembly out;
    assembly_start(&out, at);
    if (has_inline_part(site))
        writer->arch->emit_check(&out, &test, &copies->setup, site->has_detour ? detour : stub);
    store(shard, &out, site->access);
    regset clobbers = out.clobbers;
    const uint64_t end = assembly_here(&out);

    shard->next_detour += site->has_detour ? writer->detour_size : 0;
    const struct detour_exits exits = {after_test(shard, site, end), stub};
    if (site->has_detour) {
        assembly_start(&out, detour);
        writer->arch->detours->emit(&out, &test, &copies->setup, &exits, access);
        store(shard, &out, site->access);
        clobbers |= out.clobbers;
    }
    note_clobbers(copies, site->before, clobbers);

    const bool leads_on = site != LAST(&writer->sites) && !site[1].test_size;
    assembly_start(&out, stub);
    writer->arch->emit_stub(&out, &check, &copies->setup,
                            leads_on ? stub_of(writer, site + 1) : exits.pass, access);
    store(shard, &out, site->access);
    if (site->routine != ROUTINE_LOOP)
        return end;
    const struct assembly gate = gate_after(writer, site, end);
    store(shard, &gate, site->access);
    return assembly_here(&gate);
}

static void emit_insn(const struct workpiece *piece, struct assembly *out, const struct insn *insn,
                      unsigned form)
{
    const struct writer *writer = piece->writer;
    const struct function *function = piece->function;
    const uint8_t *bytes = piece->bytes + (insn->address - function->start);
    if (!insn_is_direct_branch(insn)) {
        writer->arch->emit_copy(out, insn, bytes);
        return;
    }
    const bool is_inner =
        !insn_is_call(insn) && insn->target >= function->start && insn->target < function->end;
    const uint32_t target = is_inner ? insn_starting_at(writer->program->code, insn->target) : NONE;
    if (form & FORM_NEAR)
        writer->arch->emit_branch(out, insn, bytes,
                                  piece->copy->address + jump_offset(piece, target), true);
    else
        emit_long_branch(writer, out, insn, bytes, insn->target,
                         target != NONE ? piece->copy->address + jump_offset(piece, target)
                                        : copies_destination(writer->copies, insn->target));
}

/* Returns where the copy ends. */
static uint64_t write_insn(struct shard *shard, const struct workpiece *piece, uint32_t index,
                           uint64_t at)
{
    const struct writer *writer = piece->writer;
    const struct insn *insn = PATCHED(writer->copies->operands, index);
    const unsigned form = writer->forms[index];
    struct assembly out;
    assembly_start(&out, at);
    if (form & FORM_KEPT)
        emit_insn(piece, &out, insn, form);
    if (form & FORM_JUMPS)
        emit_long_branch(writer, &out, NULL, NULL, insn_end(insn),
                         copies_destination(writer->copies, insn_end(insn)));
    store(shard, &out, index);
    return assembly_here(&out);
}

static uint64_t pad(struct shard *shard, uint64_t at, uint64_t end, uint32_t index)
{
    if (at != end) {
        struct assembly out;
        assembly_start(&out, at);
        shard->job->writer->arch->emit_padding(&out, (unsigned)(end - at));
        store(shard, &out, index);
    }
    return end;
}

/* Copies the instructions from `*index` on that need no change, up to `limit`. Returns where they
 * end. */
static uint64_t write_plain_run(struct shard *shard, const struct workpiece *piece, uint32_t *index,
                                uint32_t limit, uint64_t at)
{
    const struct writer *writer = piece->writer;
    const struct code *code = writer->program->code;
    const uint64_t start = insn_address(code, *index), offset = at - piece->copy->address;
    uint64_t size = 0;
    for (; *index < limit && writer->forms[*index] == FORM_KEPT; ++*index) {
        const struct insn *insn = SHAPE(code, *index);
        if (insn_is_direct_branch(insn) || insn->traits & (TRAIT_PC_RELATIVE | TRAIT_HIGH_HALF) ||
            (size && (writer->copies->offset_of[*index] != offset + size ||
                      insn_address(code, *index) != start + size)))
            break;
        size += insn->length;
    }
    if (size)
        memcpy(place_of(shard, at), piece->bytes + (start - piece->function->start), size);
    return at + size;
}

static void write_function(struct shard *shard, const struct workpiece *piece)
{
    const struct writer *writer = piece->writer;
    const struct copies *copies = writer->copies;
    const struct function *function = piece->function;
    const struct case_maps *maps = copies->case_maps;
    size_t next_site = piece->copy->first_site, next_lookup = first_lookup(writer, function->first);
    uint64_t at = piece->copy->address;
    const uint32_t end = function->first + function->count;
    for (uint32_t i = function->first; i < end;) {
        at = pad(shard, at, piece->copy->address + copies->offset_of[i], i);
        for (; next_site < writer->sites.count && writer->sites.at[next_site].before == i;
             next_site++)
            at = write_check(shard, piece, &writer->sites.at[next_site], at);
        for (; next_lookup < maps->lookups.count && maps->lookups.at[next_lookup].jump == i;
             next_lookup++) {
            struct assembly out;
            assembly_start(&out, at);
            emit_lookup(writer, &out, &maps->lookups.at[next_lookup]);
            note_clobbers(copies, i, out.clobbers);
            store(shard, &out, i);
            at = assembly_here(&out);
        }
        const uint32_t first = i;
        uint32_t limit =
            next_site < writer->sites.count ? MIN(end, writer->sites.at[next_site].before) : end;
        if (next_lookup < maps->lookups.count)
            limit = (uint32_t)MIN(limit, maps->lookups.at[next_lookup].jump);
        at = write_plain_run(shard, piece, &i, limit, at);
        if (i == first)
            at = write_insn(shard, piece, i++, at);
    }
    pad(shard, at, align_up(at, writer->arch->code_align), function->first);
}

static void extend(struct stretch *stretch, uint64_t start, uint64_t end)
{
    stretch->address = stretch->size ? stretch->address : start;
    stretch->size = end - stretch->address;
}

static struct shard_head measure_shard(const struct job *job, size_t shard)
{
    const struct writer *writer = job->writer;
    const struct copies *copies = writer->copies;
    const struct code *code = writer->program->code;
    const uint32_t first = code->shards.at[shard], end = code->shards.at[shard + 1];
    struct shard_head head = {0};
    for (const struct copy *copy = &copies->of_function[first]; copy < &copies->of_function[end];
         copy++)
        if (copy->size)
            extend(&head.parts[PART_CODE], copy->address,
                   align_up(copy->address + copy->size, code->arch->code_align));
    const size_t sites_end =
        end < code->functions.count ? copies->of_function[end].first_site : writer->sites.count;
    head.parts[PART_DETOURS].address =
        copies->detours.start +
        (uint64_t)copies->of_function[first].first_detour * writer->detour_size;
    for (size_t i = copies->of_function[first].first_site; i < sites_end; i++) {
        const struct site *site = &writer->sites.at[i];
        const uint64_t stub = stub_of(writer, site);
        if (site->bounds == NONE)
            extend(&head.parts[PART_STUBS], stub, stub + code->arch->stub_size);
        head.parts[PART_DETOURS].size += site->has_detour ? writer->detour_size : 0;
    }
    return head;
}

static void write_shard(void *argument, size_t number, struct buffer *out)
{
    const struct job *job = argument;
    struct shard shard = {job, measure_shard(job, number), .out = out};
    const struct stretch *parts = shard.head.parts;
    struct buffer room = {.ctx = context_child(out->ctx)};
    shard.next_detour = parts[PART_DETOURS].address;
    buffer_extend(out, sizeof shard.head + parts[PART_CODE].size + parts[PART_STUBS].size +
                           parts[PART_DETOURS].size);
    EACH_IN_SHARD(const struct function, function, job->writer->program->code, number) {
        if (!copies_has(job->writer->copies, function))
            continue;
        const struct workpiece piece = take_function(job->writer, function, &room);
        write_function(&shard, &piece);
    }
    memcpy(out->bytes, &shard.head, sizeof shard.head);
    context_free(room.ctx);
}

static int stream(const struct copies *copies, struct stretch stretch, const uint8_t *bytes)
{
    return stretch.size
               ? draft_stream(copies->draft, copies->section, stretch.address, bytes, stretch.size)
               : 0;
}

static int store_shard(struct copies *copies, const struct buffer *out)
{
    const struct shard_head *head = (const struct shard_head *)out->bytes;
    if (head->failure)
        return out_of_reach(copies->draft, head->failure);
    size_t at = sizeof *head;
    for (size_t part = 0; part < PART_COUNT; at += head->parts[part++].size)
        TRY(stream(copies, head->parts[part], out->bytes + at));
    const struct buffer changes = {.bytes = out->bytes + at, .size = out->size - at};
    COLLECT(copies->draft->ctx, &copies->depth_changes, &changes);
    return 0;
}

static void collect_shard(void *argument, size_t shard, const struct buffer *out)
{
    (void)shard;
    struct job *job = argument;
    job->status = job->status ? job->status : store_shard(job->writer->copies, out);
}

int write_copies(const struct writer *writer)
{
    const struct copies *copies = writer->copies;
    struct context *scratch = context_child(copies->draft->ctx);
    struct job job = {.writer = writer};
    const struct stretch bounds_stubs = {copies->stubs.start,
                                         copies->bounds->checks.count * writer->arch->stub_size};
    job.bounds_stubs = NEW(scratch, uint8_t, bounds_stubs.size);
    for_each_shard(writer->program->code,
                   (struct parallel_work){"writing checked code", .produce = write_shard,
                                          .collect = collect_shard, .argument = &job});
    TRY(job.status);
    TRY(stream(copies, bounds_stubs, job.bounds_stubs));
    context_free(scratch);
    return 0;
}
