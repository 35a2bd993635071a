/* The note is of type NT_VERSION: it has no descriptor, and its name is a line of text. eu-elflint
 * rejects every type that is a tool's own. */
#include "records/note.h"

#include <inttypes.h>
#include <stdlib.h>

#include "support/text.h"

#define NOTE_PREFIX "postsan format="

/* Numbers have a fixed width, since the note gets its room before they are known. */
void note_write(struct buffer *out, const struct note *note)
{
    const char *text =
        context_format(out->ctx,
                       NOTE_PREFIX "%" PRIx32 " input=%016" PRIx64 " manifest=%016" PRIx64
                                   " size=%016" PRIx64 " entries=%08" PRIx32 " runtime=%s %s",
                       note->version, note->input_hash, note->manifest_address, note->manifest_size,
                       note->entry_count, note->runtime, note->options);
    buffer_uint(out, 4, strlen(text) + 1);
    buffer_uint(out, 4, 0);
    buffer_uint(out, 4, NT_VERSION);
    buffer_string(out, text);
    buffer_align(out, 4);
}

/* These set *text to NULL when it does not go on with `key`. */
static void skip_key(const char **text, const char *key)
{
    *text = *text && text_starts(*text, key) ? *text + strlen(key) : NULL;
}

static uint64_t take_number(const char **text, const char *key)
{
    char *end = NULL;
    skip_key(text, key);
    uint64_t value = *text ? strtoull(*text, &end, 16) : 0;
    *text = end == *text ? NULL : end;
    return value;
}

static int read_text(const struct image *image, const char *text, const struct note **result)
{
    struct note *note = NEW(image->ctx, struct note, 1);
    uint64_t version = take_number(&text, NOTE_PREFIX);
    if (version > NOTE_FORMAT_VERSION)
        return fail(image->ctx, ERR_UNSUPPORTED,
                    "%s: rewritten in format %" PRIu64
                    ", which is newer than this postsan; upgrade it",
                    image->path, version);
    note->version = (uint32_t)version;
    note->input_hash = take_number(&text, " input=");
    note->manifest_address = take_number(&text, " manifest=");
    note->manifest_size = take_number(&text, " size=");
    note->entry_count = (uint32_t)take_number(&text, " entries=");
    skip_key(&text, " runtime=");
    const char *space = text ? strchr(text, ' ') : NULL;
    if (!space || !note->version)
        return image_damaged(image, "the postsan note is malformed");
    note->runtime = context_format(image->ctx, "%.*s", (int)(space - text), text);
    note->options = space + 1;
    *result = note;
    return 0;
}

int note_read(const struct image *image, const struct note **note)
{
    *note = NULL;
    EACH(const struct section, section, &image->sections) {
        Elf_Data *data = section->type == SHT_NOTE ? elf_getdata(section->handle, NULL) : NULL;
        GElf_Nhdr header;
        size_t at = 0, name, body;
        while (data && (at = gelf_getnote(data, at, &header, &name, &body)) != 0) {
            struct cursor in = {(const uint8_t *)data->d_buf + name, .size = header.n_namesz};
            const char *text = cursor_string(&in);
            if (header.n_type == NT_VERSION && text_starts(text, NOTE_PREFIX))
                return read_text(image, text, note);
        }
    }
    return 0;
}

int manifest_read(const struct image *image, const struct note *note, struct manifest *manifest)
{
    uint64_t size = note->manifest_size;
    uint64_t table_size = (uint64_t)note->entry_count * sizeof(struct manifest_entry);
    const uint8_t *bytes = image_bytes_at(image, note->manifest_address, size);
    const struct section *home = image_section_at(image, note->manifest_address);
    if (home && home->type == SHT_NOBITS && image_is_debug_file(image)) {
        *manifest = (struct manifest){0};
        return 0;
    }
    if (!bytes || size <= table_size || bytes[size - 1])
        return image_damaged(image, "postsan's table of globals is missing");
    const struct manifest_entry *entries = context_copy(image->ctx, bytes, table_size);
    for (const struct manifest_entry *entry = entries; entry < entries + note->entry_count; entry++)
        if (entry->name >= size || entry->source >= size ||
            !range_fits(entry->address, entry->size, UINT64_MAX) ||
            !range_fits(entry->address + entry->size, entry->redzone, UINT64_MAX))
            return image_damaged(image, "postsan's table of globals has a bad entry");
    size_t sorted = note->entry_count;
    while (sorted && entries[sorted - 1].kind == ENTRY_LENT)
        sorted--;
    *manifest = (struct manifest){entries, note->entry_count, sorted, (const char *)bytes};
    return 0;
}
