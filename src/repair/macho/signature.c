/* A code signature is a big-endian list of blobs. Among them are one or more code directories,
 * each with a hash of every page before the signature. An ad-hoc signature is no more than that,
 * and macOS runs no arm64 code without one. The layout is that of XNU's <kern/cs_blobs.h>. */
#include <nettle/nettle-meta.h>

#include "repair/macho/macho.h"

#define MAGIC_SIGNATURE 0xfade0cc0U
#define MAGIC_DIRECTORY 0xfade0c02U

enum {
    LIST_COUNT_AT = 8,
    LIST_ENTRIES_AT = 12, /* Each is a slot's number and an offset. */
    LIST_ENTRY_SIZE = 8,

    /* The fields of a code directory. */
    LENGTH_AT = 4,
    VERSION_AT = 8,
    FLAGS_AT = 12,
    HASHES_AT = 16,
    IDENTIFIER_AT = 20,
    PAGE_COUNT_AT = 28,
    LIMIT_AT = 32,
    HASH_SIZE_AT = 36,
    HASH_TYPE_AT = 37,
    PAGE_BITS_AT = 39,
    OLDEST_DIRECTORY_SIZE = 44,
    SCATTER_AT = 44,
    EXECUTABLE_SEGMENT_AT = 64,
    DIRECTORY_SIZE = 88,

    VERSION_SCATTER = 0x20100,
    VERSION_EXECUTABLE_SEGMENT = 0x20400,
    FLAG_AD_HOC = 0x2,
    FLAG_LINKER_SIGNED = 0x20000, /* Which lets strip and install_name_tool sign it again. */
    HASH_TYPES = 5,
    MOST_DIRECTORIES = 6,
};

struct directory {
    struct cursor blob;
    uint64_t offset; /* In the signature. */
    const struct nettle_hash *hash;
    uint64_t hashes, hash_size, page_size, page_count, limit;
};
typedef VEC(struct directory) directory_vec;

/* Zero past the end. */
static uint64_t load_be(struct cursor in, uint64_t at, size_t width)
{
    cursor_take(&in, at);
    return __builtin_bswap64(cursor_uint(&in, width)) >> (64 - 8 * width);
}

static void store_be32(uint8_t *bytes, uint64_t value)
{
    store_le(bytes, 4, __builtin_bswap32((uint32_t)value));
}

static bool read_directory(struct cursor signature, uint64_t offset, uint64_t signed_size,
                           struct directory *directory)
{
    static const struct nettle_hash *const hashes[HASH_TYPES] = {NULL, &nettle_sha1, &nettle_sha256,
                                                                 &nettle_sha256, &nettle_sha384};
    struct cursor blob = {.size = load_be(signature, offset + LENGTH_AT, 4)};
    if (!range_fits(offset, blob.size, signature.size) || blob.size < OLDEST_DIRECTORY_SIZE)
        return false;
    blob.bytes = signature.bytes + offset;
    uint64_t type = load_be(blob, HASH_TYPE_AT, 1), bits = load_be(blob, PAGE_BITS_AT, 1);
    if (!type || type >= HASH_TYPES || !bits || bits > 31 ||
        (load_be(blob, VERSION_AT, 4) >= VERSION_SCATTER && load_be(blob, SCATTER_AT, 4)))
        return false;
    *directory = (struct directory){
        .blob = blob,
        .offset = offset,
        .hash = hashes[type],
        .hashes = load_be(blob, HASHES_AT, 4),
        .hash_size = load_be(blob, HASH_SIZE_AT, 1),
        .page_size = UINT64_C(1) << bits,
        .page_count = load_be(blob, PAGE_COUNT_AT, 4),
        .limit = load_be(blob, LIMIT_AT, 4),
    };
    return directory->limit <= signed_size && directory->hash_size &&
           directory->hash_size <= directory->hash->digest_size &&
           directory->page_count == align_up(directory->limit, directory->page_size) >> bits &&
           range_fits(directory->hashes, directory->page_count * directory->hash_size, blob.size);
}

static uint64_t signature_offset(const struct repair *repair)
{
    const struct macho_tables *tables = repair->own;
    return (uint64_t)(tables->signature.bytes - repair->binary->file->bytes);
}

/* Yields none for a signature that is damaged, or in an unknown form. */
static directory_vec read_directories(const struct repair *repair, struct cursor signature)
{
    directory_vec all = {0};
    uint64_t count = MIN(load_be(signature, LIST_COUNT_AT, 4), signature.size / LIST_ENTRY_SIZE);
    for (uint64_t i = 0; i < count && load_be(signature, 0, 4) == MAGIC_SIGNATURE; i++) {
        uint64_t offset = load_be(signature, LIST_ENTRIES_AT + i * LIST_ENTRY_SIZE + 4, 4);
        struct directory directory;
        if (load_be(signature, offset, 4) != MAGIC_DIRECTORY)
            continue;
        if (all.count == MOST_DIRECTORIES ||
            !read_directory(signature, offset, signature_offset(repair) - repair->binary->offset,
                            &directory))
            return (directory_vec){0};
        PUSH(repair->ctx, &all, directory);
    }
    return all;
}

/* A signature such as a linker writes, with no team, requirements or entitlements, since those
 * hold only for the signer. Its hashes are left blank. */
static void write_ad_hoc(const struct directory *model, struct buffer *out)
{
    const uint64_t start = LIST_ENTRIES_AT + LIST_ENTRY_SIZE;
    struct cursor name = model->blob;
    cursor_take(&name, load_be(name, IDENTIFIER_AT, 4));
    buffer_extend(out, start + DIRECTORY_SIZE);
    buffer_string(out, cursor_string(&name));
    uint64_t hashes = out->size - start;
    buffer_extend(out, model->page_count * model->hash_size);

    uint8_t *list = out->bytes, *directory = list + start;
    store_be32(list, MAGIC_SIGNATURE);
    store_be32(list + LENGTH_AT, out->size);
    store_be32(list + LIST_COUNT_AT, 1);
    store_be32(list + LIST_ENTRIES_AT + 4, start);
    store_be32(directory, MAGIC_DIRECTORY);
    store_be32(directory + LENGTH_AT, out->size - start);
    store_be32(directory + VERSION_AT, VERSION_EXECUTABLE_SEGMENT);
    store_be32(directory + FLAGS_AT, FLAG_AD_HOC | FLAG_LINKER_SIGNED);
    store_be32(directory + HASHES_AT, hashes);
    store_be32(directory + IDENTIFIER_AT, DIRECTORY_SIZE);
    memcpy(directory + PAGE_COUNT_AT, model->blob.bytes + PAGE_COUNT_AT,
           HASH_TYPE_AT + 1 - PAGE_COUNT_AT);
    directory[PAGE_BITS_AT] = model->blob.bytes[PAGE_BITS_AT];
    if (load_be(model->blob, VERSION_AT, 4) >= VERSION_EXECUTABLE_SEGMENT &&
        model->blob.size >= DIRECTORY_SIZE) {
        memcpy(directory + EXECUTABLE_SEGMENT_AT, model->blob.bytes + EXECUTABLE_SEGMENT_AT, 16);
        /* Of the segment's flags, all but "main binary" stand for entitlements. */
        directory[DIRECTORY_SIZE - 1] = model->blob.bytes[DIRECTORY_SIZE - 1] & 1;
    }
}

int repair_read_signature(struct repair *repair)
{
    const struct macho_tables *tables = repair->own;
    if (!tables->signature.size)
        return 0;
    directory_vec directories = read_directories(repair, tables->signature);
    if (!directories.count)
        return repair_unsupported(repair, "its signature cannot be read; remove it with codesign "
                                          "--remove-signature");
    if (load_be(directories.at->blob, FLAGS_AT, 4) & FLAG_AD_HOC) {
        repair->result->signature = MAX(repair->result->signature, SIGNATURE_RENEWED);
        return 0;
    }
    TRY(repair_drop_signature(repair, SIGNATURE_REPLACED));
    struct buffer out = {.ctx = repair->ctx};
    write_ad_hoc(LAST(&directories), &out); /* The strongest hash comes last. */
    if (out.size > tables->signature.size)
        return binary_damaged(repair->binary, "its signature is truncated");
    buffer_extend(&out, tables->signature.size - out.size);
    repair_edit_bytes(repair, tables->signature.bytes, out.bytes, out.size);
    return 0;
}

void repair_sign(struct repair *repair, const struct file *draft)
{
    const struct macho_tables *tables = repair->own;
    if (!tables->signature.size)
        return;
    const uint8_t *pages = draft->bytes + repair->binary->offset;
    uint64_t offset = signature_offset(repair);
    directory_vec directories = read_directories(
        repair, (struct cursor){.bytes = draft->bytes + offset, .size = tables->signature.size});
    EACH(const struct directory, directory, &directories) {
        const struct nettle_hash *hash = directory->hash;
        void *state = context_alloc(repair->ctx, 1, hash->context_size);
        struct buffer hashes = {.ctx = repair->ctx};
        for (uint64_t at = 0; at < directory->limit; at += directory->page_size) {
            hash->init(state);
            hash->update(state, MIN(directory->page_size, directory->limit - at), pages + at);
            hash->digest(state, directory->hash_size, buffer_grow(&hashes, directory->hash_size));
        }
        if (hashes.size)
            repair_edit(repair, offset + directory->offset + directory->hashes, hashes.bytes,
                        hashes.size);
    }
}
