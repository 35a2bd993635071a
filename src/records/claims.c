/* All numbers are LEB128, and most count from the same field of the record before. */
#include "records/claims.h"

static void write_references(struct buffer *out, const moved_reference_vec *references)
{
    struct moved_reference last = {0};
    buffer_uleb(out, references->count);
    EACH(const struct moved_reference, reference, references) {
        buffer_uleb(out, (reference->site - last.site) << 2 | reference->field);
        buffer_sleb(out, (int64_t)(reference->target - last.target));
        buffer_sleb(out, (int64_t)(reference->shift - last.shift));
        last = *reference;
    }
}

void claims_encode_run(struct encoded_runs *runs, const struct copy_run *run)
{
    buffer_uleb(&runs->bytes, run->origin - runs->last.origin - runs->last.even_size);
    buffer_uleb(&runs->bytes, run->address - runs->last.address - runs->last.even_size);
    buffer_uleb(&runs->bytes, (uint64_t)run->even_size << 1 | run->ends_in_gap);
    runs->last = *run;
    runs->count++;
}

void claims_write(struct buffer *out, const struct claims *claims, const struct encoded_runs *runs)
{
    buffer_uleb(out, claims->runtime_size);
    buffer_uint(out, sizeof claims->runtime_hash, claims->runtime_hash);
    buffer_uleb(out, claims->handler);
    buffer_uleb(out, claims->stubs);
    buffer_uleb(out, runs->count);
    buffer_append(out, runs->bytes.bytes, runs->bytes.size);
    write_references(out, &claims->operands);
    write_references(out, &claims->pointers);
}

/* Addresses only rise, so that the records are sorted. */
static uint64_t advance(struct cursor *in, uint64_t from, uint64_t distance)
{
    in->overrun |= !range_fits(from, distance, INT64_MAX);
    return from + distance;
}

static void read_references(struct context *ctx, struct cursor *in, moved_reference_vec *references)
{
    struct moved_reference last = {0};
    for (uint64_t count = cursor_uleb(in); count && !in->overrun; count--) {
        uint64_t first = cursor_uleb(in);
        last.site = advance(in, last.site, first >> 2);
        last.field = first & 3;
        last.target += (uint64_t)cursor_sleb(in);
        last.shift += (uint64_t)cursor_sleb(in);
        PUSH(ctx, references, last);
    }
}

bool claims_read(struct context *ctx, const struct section *section, struct claims *claims)
{
    struct cursor in = {section->bytes, .size = section->size};
    struct copy_run last = {0};
    *claims = (struct claims){0};
    claims->runtime_size = cursor_uleb(&in);
    claims->runtime_hash = cursor_uint(&in, sizeof claims->runtime_hash);
    claims->handler = cursor_uleb(&in);
    claims->stubs = cursor_uleb(&in);
    for (uint64_t count = cursor_uleb(&in); count && !in.overrun; count--) {
        last.origin = advance(&in, last.origin + last.even_size, cursor_uleb(&in));
        last.address = advance(&in, last.address + last.even_size, cursor_uleb(&in));
        uint64_t word = cursor_uleb(&in);
        last.even_size = (uint32_t)(word >> 1);
        last.ends_in_gap = word & 1;
        PUSH(ctx, &claims->runs, last);
    }
    read_references(ctx, &in, &claims->operands);
    read_references(ctx, &in, &claims->pointers);
    const struct copy_run *runs = claims->runs.at;
    if (in.overrun || in.at != in.size || (runs && last.origin - runs->origin > UINT32_MAX))
        return false;
    if (runs)
        claims->run_index = key_index_build(
            ctx, (struct key_column){(const uint8_t *)&runs->origin, claims->runs.count,
                                     sizeof *runs, sizeof runs->origin, .has_repeats = true});
    return true;
}
