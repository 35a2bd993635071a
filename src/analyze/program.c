#include "analyze/program.h"

#include "analyze/code/build.h"
#include "analyze/graph/graph.h"
#include "analyze/known/ifunc.h"
#include "analyze/known/recorded.h"
#include "analyze/known/unchecked.h"
#include "analyze/owners/ownership.h"
#include "analyze/refs/literals.h"

/* The code and its references are found together, since the graph needs to know which addresses
 * the code takes. Neither changes after this. */
static int read_code(struct context *scratch, struct code *code, struct evidence *evidence)
{
    reference_vec *references = &evidence->references.all;
    find_functions(code);
    decode_functions(code);
    infer_functions(code);
    index_insns(code);
    find_resumed_code(code);
    mark_probes(code);
    evidence->halves = complete_halves(code);
    TRY(find_references(scratch, code, &evidence->references));
    scope_low_halves(&evidence->halves, references);

    judge_unrecorded_functions(code, references);
    const address_vec table_bases = find_jump_tables(code, references);
    drop_references_at(references, &table_bases);
    find_labels(code, references);
    file_release(code->image->file);
    build_graph(code);
    confirm_indirect_targets(code, references);
    link_predecessors(code);
    find_reached_code(code);
    find_stray_targets(code);
    mark_label_pointers(code, references);
    file_release(code->image->file);
    return 0;
}

/* The two tasks below run side by side, and fill different members of the program. */
struct analysis {
    struct program *program;
    struct evidence evidence;
};

static int analyze_references(struct context *ctx, void *argument)
{
    struct analysis *analysis = argument;
    struct program *program = analysis->program;
    struct evidence *evidence = &analysis->evidence;
    const struct code *code = program->code;
    const reference_vec *references = &evidence->references.all;
    program->is_early = find_early_code(code, references);
    TRY(find_sanitized(code, references, &evidence->sanitized));
    file_release(code->image->file);
    evidence->scan = find_data_scan(code, references);
    program->unchecked = find_unchecked(code, find_recorded_addresses(ctx, code, references),
                                        &evidence->sanitized, evidence->scan);

    file_release(code->image->file);
    struct ownership *ownership = NEW(ctx, struct ownership, 1);
    *ownership = find_ownership(code, evidence);
    program->references = &ownership->references;
    program->pinned = ownership->constraints.pinned;
    program->joined = ownership->constraints.joined;
    return 0;
}

static int analyze_liveness(struct context *ctx, void *argument)
{
    struct program *program = argument;
    program->live_out = find_liveness(ctx, program->code);
    return 0;
}

int analyze_program(struct input *input, struct program *program)
{
    struct context *ctx = input->ctx, *scratch = context_child(ctx);
    struct objects *objects = NEW(ctx, struct objects, 1);
    struct code *code = NEW(ctx, struct code, 1);
    struct analysis analysis = {.program = program};
    TRY(read_tables(input));
    *objects = find_objects(input);
    *code = (struct code){ctx, input->image, input->arch, input, .objects = objects};
    TRY(read_code(scratch, code, &analysis.evidence));
    *objects = objects_with_literals(code, &analysis.evidence.references.all);

    *program = (struct program){ctx, input->image, input->arch, input, objects, .code = code};
    program->reserved_regs = find_reserved_regs(ctx, code);
    TRY(parallel_pair(ctx, (struct task){analyze_references, &analysis},
                      (struct task){analyze_liveness, program}));
    context_free(scratch);
    return 0;
}
