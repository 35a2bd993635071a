#include "report/repair.h"

#include <inttypes.h>

#include "support/text.h"

static const struct {
    const char *code, *noun;
    bool is_size;
} kinds[REPAIR_CHANGE_KINDS] = {
    [CHANGE_RECORD] = {"record", "record", false},
    [CHANGE_RELOCATION] = {"relocation", "relocation", false},
    [CHANGE_POINTER] = {"pointer", "pointer", false},
    [CHANGE_CODE] = {"instruction", "instruction", false},
    [CHANGE_DESCRIPTOR] = {"descriptor", "ASan descriptor", true},
    [CHANGE_SYMBOL] = {"symbol", "symbol value", false},
    [CHANGE_SYMBOL_SIZE] = {"symbol-size", "symbol size", true},
    [CHANGE_OFFSET] = {"offset", "relative offset", false},
    [CHANGE_DEBUG] = {"debug", "debug value", false},
};

static const struct {
    const char *code, *text;
} signatures[] = {
    [SIGNATURE_RENEWED] = {"renewed", "ad-hoc signature renewed"},
    [SIGNATURE_REPLACED] = {"replaced", "signature replaced by an ad-hoc one; sign the file again"},
    [SIGNATURE_REMOVED] = {"removed", "signature removed; sign the file again"},
};

static const char *in_slice(struct context *ctx, const char *name, const char *slice)
{
    name = text_printable(ctx, name ? name : "");
    return slice ? context_format(ctx, "%s (%s)", name, slice) : name;
}

static void text_change(struct buffer *out, const struct repair_change *change)
{
    const char *values =
        kinds[change->kind].is_size
            ? context_format(out->ctx, "%" PRIu64 " -> %" PRIu64 " bytes", change->from, change->to)
            : context_format(out->ctx, "0x%" PRIx64 " -> 0x%" PRIx64, change->from, change->to);
    buffer_printf(out, "  %-15s  at %#-10" PRIx64 "  %-22s  %s\n", kinds[change->kind].noun,
                  change->address, values, in_slice(out->ctx, change->name, change->slice));
}

static void text_totals(struct buffer *out, const struct repair_result *repair)
{
    size_t counts[REPAIR_CHANGE_KINDS] = {0};
    const char *separator = "  changed ";
    EACH(const struct repair_change, change, &repair->changes)
        counts[change->kind]++;
    for (size_t kind = CHANGE_RECORD + 1; kind < REPAIR_CHANGE_KINDS; kind++) {
        if (!counts[kind])
            continue;
        buffer_printf(out, "%s%zu %s%s", separator, counts[kind], kinds[kind].noun,
                      text_plural(counts[kind]));
        separator = ", ";
    }
    if (*separator == ',')
        buffer_printf(out, "\n");
}

static void text_file(struct buffer *out, const struct repair_result *repair)
{
    bool copied = !repair->dry_run && !text_equal(repair->input, repair->output);
    const char *outcome = !repair->sections.count ? "nothing to repair"
                          : repair->dry_run       ? "would be repaired"
                                                  : "repaired";
    buffer_printf(out, "%s: %s", text_printable(out->ctx, repair->input), outcome);
    if (copied)
        buffer_printf(out, "; wrote %s", text_printable(out->ctx, repair->output));
    buffer_printf(out, "\n");
    EACH(const struct repaired_section, section, &repair->sections)
        buffer_printf(
            out, "  %s: %" PRIu64 " x %s at stride %" PRIu64 ", %" PRIu64 " -> %" PRIu64 " bytes\n",
            in_slice(out->ctx, section->name, section->slice), section->count,
            record_kind_name(section->kind), section->record_size, section->old_size,
            section->count * section->record_size);
    if (!repair->dry_run)
        text_totals(out, repair);
    for (size_t i = 0; repair->dry_run && i < repair->changes.count; i++)
        text_change(out, &repair->changes.at[i]);
    if (repair->signature)
        buffer_printf(out, "  %s\n", signatures[repair->signature].text);
}

static void text(struct buffer *out, const void *result, const struct text_style *style)
{
    (void)style;
    const struct repairs *repairs = result;
    size_t repaired = 0;
    EACH(const struct repair_result, file, &repairs->files) {
        repaired += file->sections.count != 0;
        if (file->sections.count || repairs->is_one_file)
            text_file(out, file);
    }
    if (repairs->is_one_file)
        return;
    buffer_printf(out, "%zu file%s %s, %zu healthy, %zu refused", repaired, text_plural(repaired),
                  repairs->dry_run ? "would be repaired" : "repaired",
                  repairs->files.count - repaired, repairs->failures.count);
    if (repairs->skipped)
        buffer_printf(out, "; %zu other file%s skipped", repairs->skipped,
                      text_plural(repairs->skipped));
    buffer_printf(out, "\n");
}

static void json_section(struct context *ctx, json_t *object,
                         const struct repaired_section *section)
{
    json_put(ctx, object, "name", json_text(ctx, section->name));
    json_put(ctx, object, "slice", json_text(ctx, section->slice));
    json_put(ctx, object, "records", json_integer((json_int_t)section->count));
    json_put(ctx, object, "record_size", json_integer((json_int_t)section->record_size));
    json_put(ctx, object, "old_size", json_integer((json_int_t)section->old_size));
}

static json_t *json_value(const struct repair_change *change, uint64_t value)
{
    return kinds[change->kind].is_size ? json_integer((json_int_t)value) : json_address(value);
}

static void json_file(struct context *ctx, json_t *root, const struct repair_result *repair)
{
    json_put(ctx, root, "input", json_text(ctx, repair->input));
    json_put(ctx, root, "output", json_text(ctx, repair->dry_run ? NULL : repair->output));
    json_put(ctx, root, "signature", json_text(ctx, signatures[repair->signature].code));
    json_t *sections = json_put(ctx, root, "sections", json_array());
    EACH(const struct repaired_section, section, &repair->sections)
        json_section(ctx, json_add(ctx, sections, json_object()), section);
    json_t *changes = json_put(ctx, root, "changes", json_array());
    EACH(const struct repair_change, change, &repair->changes) {
        json_t *object = json_add(ctx, changes, json_object());
        json_put(ctx, object, "kind", json_string(kinds[change->kind].code));
        json_put(ctx, object, "name", json_text(ctx, change->name));
        json_put(ctx, object, "slice", json_text(ctx, change->slice));
        json_put(ctx, object, "address", json_address(change->address));
        json_put(ctx, object, "from", json_value(change, change->from));
        json_put(ctx, object, "to", json_value(change, change->to));
    }
}

static void json(struct context *ctx, json_t *root, const void *result)
{
    const struct repairs *repairs = result;
    if (repairs->is_one_file) {
        json_file(ctx, root, repairs->files.at);
        return;
    }
    json_t *files = json_put(ctx, root, "files", json_array());
    EACH(const struct repair_result, file, &repairs->files)
        json_file(ctx, json_add(ctx, files, json_object()), file);
    json_put(ctx, root, "skipped", json_integer((json_int_t)repairs->skipped));
    json_put_failures(ctx, root, &repairs->failures);
}

const struct view repair_view = {.kind = "repair", .text = text, .json = json};
