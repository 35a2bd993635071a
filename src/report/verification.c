#include "report/verification.h"

#include <inttypes.h>

#include "report/table.h"
#include "support/text.h"

static void text_section(struct buffer *out, const struct verified_section *section)
{
    buffer_printf(out, "  %-22s %6" PRIu64 " x %s", text_printable(out->ctx, section->name),
                  section->count, record_kind_name(section->kind));
    if (section->stride)
        buffer_printf(out, ", stride %" PRIu64, section->stride);
    else if (section->count)
        buffer_printf(out, ", irregular stride");
    if (section->padding)
        buffer_printf(out, ", %" PRIu64 " bytes of padding", section->padding);
    buffer_printf(out, "\n");
}

static void text_finding(struct buffer *out, const struct finding *finding,
                         const struct text_style *style)
{
    buffer_printf(out, "  ");
    write_tinted(out, style, TINT_RED, "error", strlen("error"));
    buffer_printf(out, ": ");
    if (finding->section)
        buffer_printf(out, "%s: ", text_printable(out->ctx, finding->section));
    buffer_printf(out, "%s [%s]\n", text_printable(out->ctx, finding->message), finding->code);
    if (finding->cause)
        buffer_printf(out, "    likely cause: %s\n", text_printable(out->ctx, finding->cause));
    if (finding->remedy)
        buffer_printf(out, "    to fix it: %s\n", text_printable(out->ctx, finding->remedy));
}

static void text_binary(struct buffer *out, const struct verified_binary *binary,
                        const struct text_style *style)
{
    size_t count = binary->findings.count;
    buffer_printf(out, "%s (%s %s%s%s): ", text_printable(out->ctx, binary->path),
                  binary_format_name(binary->format), binary->machine,
                  binary->is_slice ? " slice" : "", binary->rewritten ? ", rewritten" : "");
    if (count)
        buffer_printf(out, "%zu finding%s\n", count, text_plural(count));
    else
        buffer_printf(out, "ok\n");
    const struct global_counts *globals = &binary->globals;
    if (globals->moved || globals->in_place)
        buffer_printf(out,
                      "  globals: %" PRIu64 " moved, %" PRIu64 " in place; %" PRIu64
                      " with a redzone, %" PRIu64 " with bounds\n",
                      globals->moved, globals->in_place, globals->with_redzone,
                      globals->with_bounds);
    EACH(const struct verified_section, section, &binary->sections)
        text_section(out, section);
    EACH(const struct finding, finding, &binary->findings)
        text_finding(out, finding, style);
}

static void text(struct buffer *out, const void *result, const struct text_style *style)
{
    const struct verification *verification = result;
    size_t count = verification->binaries.count, faulty = 0;
    EACH(const struct verified_binary, binary, &verification->binaries) {
        faulty += binary->findings.count != 0;
        if (binary->named || binary->findings.count)
            text_binary(out, binary, style);
    }
    if (count == 1 && verification->binaries.at->named && !verification->failures.count)
        return;
    buffer_printf(out, "%zu %s checked, %zu with findings", count,
                  count == 1 ? "binary" : "binaries", faulty);
    if (verification->failures.count)
        buffer_printf(out, "; %zu could not be judged", verification->failures.count);
    if (verification->skipped)
        buffer_printf(out, "; %zu other file%s skipped", verification->skipped,
                      text_plural(verification->skipped));
    buffer_printf(out, "\n");
}

static json_t *json_number(bool present, uint64_t value)
{
    return present ? json_integer((json_int_t)value) : json_null();
}

static void json_section(struct context *ctx, json_t *object,
                         const struct verified_section *section)
{
    json_put(ctx, object, "name", json_text(ctx, section->name));
    json_put(ctx, object, "holds", json_string(record_kind_name(section->kind)));
    json_put(ctx, object, "records", json_number(true, section->count));
    json_put(ctx, object, "record_size", json_number(true, section->record_size));
    json_put(ctx, object, "stride", json_number(section->stride != 0, section->stride));
    json_put(ctx, object, "padding", json_number(true, section->padding));
}

static void json_finding(struct context *ctx, json_t *object, const struct finding *finding)
{
    json_put(ctx, object, "code", json_string(finding->code));
    json_put(ctx, object, "section", json_text(ctx, finding->section));
    json_put(ctx, object, "record", json_number(finding->in_record, finding->record));
    json_put(ctx, object, "expected_offset",
             json_number(finding->in_record, finding->expected_offset));
    json_put(ctx, object, "actual_offset", json_number(finding->in_record, finding->actual_offset));
    json_put(ctx, object, "message", json_text(ctx, finding->message));
    json_put(ctx, object, "cause", json_text(ctx, finding->cause));
    json_put(ctx, object, "remedy", json_text(ctx, finding->remedy));
}

static void json_binary(struct context *ctx, json_t *object, const struct verified_binary *binary)
{
    json_put(ctx, object, "path", json_text(ctx, binary->path));
    json_put(ctx, object, "format", json_string(binary_format_name(binary->format)));
    json_put(ctx, object, "machine", json_string(binary->machine));
    json_put(ctx, object, "rewritten", json_boolean(binary->rewritten));
    json_t *globals =
        json_put(ctx, object, "globals", binary->rewritten ? json_object() : json_null());
    if (binary->rewritten) {
        json_put(ctx, globals, "moved", json_number(true, binary->globals.moved));
        json_put(ctx, globals, "in_place", json_number(true, binary->globals.in_place));
        json_put(ctx, globals, "with_redzone", json_number(true, binary->globals.with_redzone));
        json_put(ctx, globals, "with_bounds", json_number(true, binary->globals.with_bounds));
    }
    json_t *sections = json_put(ctx, object, "sections", json_array());
    EACH(const struct verified_section, section, &binary->sections)
        json_section(ctx, json_add(ctx, sections, json_object()), section);
    json_t *findings = json_put(ctx, object, "findings", json_array());
    EACH(const struct finding, finding, &binary->findings)
        json_finding(ctx, json_add(ctx, findings, json_object()), finding);
}

static void json(struct context *ctx, json_t *root, const void *result)
{
    const struct verification *verification = result;
    json_put(ctx, root, "findings", json_number(true, verification->findings));
    json_put(ctx, root, "skipped", json_number(true, verification->skipped));
    json_t *binaries = json_put(ctx, root, "binaries", json_array());
    EACH(const struct verified_binary, binary, &verification->binaries)
        json_binary(ctx, json_add(ctx, binaries, json_object()), binary);
    json_put_failures(ctx, root, &verification->failures);
}

const struct view verification_view = {.kind = "verify", .text = text, .json = json};
