#include "analyze/owners/ownership.h"

#include "analyze/owners/steps.h"

/* No step reads the constraints, so the order of the pins decides only which reason is shown. */
struct ownership find_ownership(const struct code *code, const struct evidence *evidence)
{
    const struct found_references *found = &evidence->references;
    struct constraints constraints = constraints_new(code->ctx, code->objects);
    pin_by_kind(code, &constraints);
    pin_unpatchable_targets(found, &constraints);
    pin_sanitized(code, &constraints, &evidence->sanitized);
    pin_hazards(code, &constraints, evidence->scan);
    pin_targets_of_unreached_bytes(code, &found->all, &constraints);

    context_progress(code->ctx, "finding the owners of references", 0, 0);
    reference_vec references = patchable_references(code, &found->all);
    assign_owners(code, &found->all, &references, &constraints);
    const half_vec halves = pair_halves(code, &references, &constraints, &evidence->halves);
    add_high_references(code, &halves, &references);
    return (struct ownership){references, constraints};
}
