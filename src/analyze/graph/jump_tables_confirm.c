/* Which of the likely jump tables and labels are real, by following their addresses. */
#include "analyze/graph/graph.h"
#include "analyze/graph/jump_tables.h"
#include "analyze/refs/track.h"
#include "records/sections.h"

struct claims {
    struct code *code;
    const reference_vec *references;
    uint32_t
        *dispatch_node_of_jump; /* By block: the one table that it jumps by, or a value below. */
    bool *family_is_unsure;
};
#define UNCLAIMED 0
#define CONTESTED NONE

/* A reference to a table or a label, and what its function does with it. */
struct sighting {
    const struct reference *reference;
    const struct jump_table *table;
    const struct label *label;
    struct uses uses;
};

static void confirm_table(struct claims *claims, struct jump_table *table, struct uses uses)
{
    for (unsigned i = 0; i < MIN(uses.jump_count, COUNT_OF(uses.jumps)); i++) {
        uint32_t *dispatch_node = &claims->dispatch_node_of_jump[uses.jumps[i]];
        *dispatch_node = *dispatch_node == UNCLAIMED || *dispatch_node == table->dispatch_node
                             ? table->dispatch_node
                             : CONTESTED;
        table->is_confirmed = true;
    }
    claims->family_is_unsure[table->family] |= uses.jump_count > COUNT_OF(uses.jumps);
}

/* An address inside a function may be a label, a table of data, or a base to count from. */
static void confirm_label(struct claims *claims, const struct reference *reference,
                          struct label *label, struct uses uses)
{
    struct code *code = claims->code;
    uint32_t family = function_at(code, label->address)->family;
    if (reference->kind == REFERENCE_POINTER) {
        label->is_jumped_to = true;
        return;
    }
    label->is_taken_by_code = true;
    label->is_jumped_to |= !uses.is_read;
    code->functions.at[family].takes_labels = true;
    if (uses.jump_count)
        suspect_hidden_targets(code, family);
}

/* Each shard needs a tracker, whose size is that of the code. */
static size_t shard_count(const struct code *code)
{
    enum {
        MOST_SHARDS = 12
    };
    return MIN(code->shards.count - 1, MOST_SHARDS);
}

static void track_shard(void *argument, size_t shard, struct buffer *out)
{
    const struct claims *claims = argument;
    const struct code *code = claims->code;
    const reference_vec *references = claims->references;
    struct context *scratch = context_child(out->ctx);
    struct tracker *tracker = NULL;
    size_t count = references->count, shards = shard_count(code);
    for (size_t i = count * shard / shards; i < count * (shard + 1) / shards; i++) {
        const struct reference *reference = &references->at[i];
        const struct jump_table *table = reference->kind == REFERENCE_ADDRESS
                                             ? table_starting_at(code, reference->target)
                                             : NULL;
        struct sighting seen = {.reference = reference};
        if (table && !table->form.width)
            seen.table = table;
        else if (reference->kind == REFERENCE_ACCESS ||
                 !(seen.label = label_at(code, reference->target)))
            continue;
        if (reference->kind == REFERENCE_ADDRESS) {
            tracker = tracker ? tracker : tracker_new(scratch, code);
            seen.uses = track_reference(tracker, reference, TRACK_WHOLE_FUNCTION);
        }
        buffer_append(out, &seen, sizeof seen);
    }
    context_free(scratch);
}

static void confirm_shard(void *argument, size_t shard, const struct buffer *out)
{
    (void)shard;
    struct claims *claims = argument;
    struct code *code = claims->code;
    for (size_t at = 0; at < out->size; at += sizeof(struct sighting)) {
        const struct sighting *seen = (const struct sighting *)(out->bytes + at);
        if (seen->table)
            confirm_table(claims, &code->tables.at[seen->table - code->tables.at], seen->uses);
        else
            confirm_label(claims, seen->reference, &code->labels.at[seen->label - code->labels.at],
                          seen->uses);
    }
}

/* A function's address is loaded or taken, whereas a case's is a sum. */
static bool jumps_to_sum(const struct code *code, const struct block *block)
{
    const struct insn *jump = INSN(code, block_last(block));
    if (jump->flow != FLOW_JUMP_INDIRECT)
        return false;
    for (uint32_t i = block_last(block); i-- > block->first;) {
        const struct insn *insn = INSN(code, i);
        if (insn->changes & register_bit(jump->source))
            return insn->operation == OP_ADD_LOADED || insn->operation == OP_SUB_LOADED ||
                   (insn->operation == OP_LINEAR && insn->base != NO_REGISTER &&
                    insn->index != NO_REGISTER);
    }
    return false;
}

void confirm_indirect_targets(struct code *code, const reference_vec *references)
{
    struct context *scratch = context_child(code->ctx);
    struct claims claims = {code, references, NEW(scratch, uint32_t, code->blocks.count),
                            NEW(scratch, bool, code->functions.count)};
    parallel_run(scratch, &(struct parallel_work){"following jump tables", shard_count(code),
                                                  track_shard, confirm_shard, .argument = &claims});

    /* A jump that one table alone feeds needs no edge to the rest of its family's targets. */
    EACH(const struct jump_table, table, &code->tables) {
        claims.family_is_unsure[table->family] |= !table->is_confirmed;
        if (table->form.width)
            claims.dispatch_node_of_jump[block_of(code, table->jump)] = table->dispatch_node;
    }
    for (uint32_t i = 0; i < code->blocks.count; i++) {
        struct block *block = &code->blocks.at[i];
        uint32_t dispatch_node = claims.dispatch_node_of_jump[i];
        uint32_t family = code->functions.at[block->function].family;
        block->is_switch =
            dispatch_node != UNCLAIMED || (block->count && jumps_to_sum(code, block));
        if (dispatch_node == UNCLAIMED && block->is_switch)
            code->functions.at[family].is_opaque = true;
        if (dispatch_node != UNCLAIMED && dispatch_node != CONTESTED &&
            successor_count(block) == 1 && !claims.family_is_unsure[family])
            code->successors[block->first_successor] = dispatch_node;
    }
    context_free(scratch);
}
