/* All fields are little-endian, and offsets count from the container's magic.
 *
 * A bundle and its compressed form are described in clang's "Clang Offload Bundler" manual, and an
 * offload binary in llvm/Object/OffloadBinary.h. NVIDIA does not document the fatbin; the fields
 * read here are those that agree with what nvcc was asked to build. */
#include "offload/containers.h"

#include <inttypes.h>
#include <xxhash.h>
#include <zlib.h>
#include <zstd.h>

#include "offload/amdgpu.h"
#include "support/bytes.h"
#include "support/text.h"

/* docs/offload.md states these. */
#define MOST_BUNDLE_BYTES (UINT64_C(2) << 30)
enum {
    MOST_EXPANSION = 256, /* Beyond one bundle's worth, per byte of the file. */
    LONGEST_NAME = 1024,
};

static int refuse(const struct unpacker *unpacker, int status, const char *what, const char *remedy)
{
    return fail(unpacker->ctx, status, "%s: the %s at offset 0x%" PRIx64 " %s; %s",
                unpacker->file->path, container_name(unpacker->place.container),
                unpacker->place.container_offset, what, remedy);
}

static int damaged(const struct unpacker *unpacker)
{
    return refuse(unpacker, ERR_MALFORMED, "is damaged or truncated", "get an intact copy");
}

static int too_new(const struct unpacker *unpacker)
{
    return refuse(unpacker, ERR_UNSUPPORTED, "has an unknown version or compression",
                  "try a newer postsan");
}

/* Zero past the end. */
static uint64_t field(struct span span, uint64_t at, size_t width)
{
    return range_fits(at, width, span.size) ? load_le(span.bytes + at, width) : 0;
}

static struct span span_from(struct span span, uint64_t at)
{
    at = MIN(at, span.size);
    return (struct span){span.bytes + at, span.size - at};
}

static const char *span_text(struct context *ctx, struct span span)
{
    return context_format(ctx, "%.*s", (int)MIN(span.size, LONGEST_NAME), (const char *)span.bytes);
}

static const char *kind_by_content(struct span image)
{
    switch (field(image, 0, 4)) {
    case 0x464c457f: /* ELF */
        return field(image, 18, 2) == EM_AMDGPU ? "code-object"
               : field(image, 18, 2) == EM_CUDA ? "cubin"
                                                : "object";
    case 0xdec04342:
    case 0x0b17c0de:
        return "bitcode";
    case 0x07230203:
        return "spir-v";
    default:
        return container_of(image.bytes, image.size) == CONTAINER_FATBIN ? "fatbin" : "unknown";
    }
}

static int add_image(struct unpacker *unpacker, struct device_image image, struct span content)
{
    if (unpacker->devices->images.count == MOST_IMAGES)
        return fail(unpacker->ctx, ERR_LIMIT, "%s: more than %d device images; split the file",
                    unpacker->file->path, MOST_IMAGES);
    image.kind = image.kind ? image.kind : kind_by_content(content);
    image.size = image.size ? image.size : content.size;
    image.hash = XXH3_64bits(content.bytes, content.size);
    image.is_amdgpu = text_starts(image.triple, "amdgcn") || text_equal(image.kind, "code-object");
    if (image.is_amdgpu && !amdgpu_audit(unpacker->ctx, content.bytes, content.size, &image))
        return refuse(unpacker, ERR_MALFORMED, "holds a damaged code object", "get an intact copy");
    PUSH(unpacker->ctx, &unpacker->devices->images, image);
    return 0;
}

/* An ID is KIND-TRIPLE-TARGET. A triple has three or four parts and a target may hold dashes
 * ("gfx10-3-generic"), so the target is known by its prefix. */
int container_add_bundled(struct unpacker *unpacker, const char *id, struct span content)
{
    static const char *const prefixes[] = {"-gfx", "-sm_", "--"};
    const char *dash = strchr(id, '-'), *triple = dash ? dash + 1 : id, *end = NULL;
    for (size_t i = 0; i < COUNT_OF(prefixes) && !end; i++)
        end = strstr(triple, prefixes[i]);
    end = end ? end : triple + strlen(triple);
    struct device_image image = unpacker->place;
    image.target = end + strspn(end, "-");
    while (end > triple && end[-1] == '-')
        end--;
    image.triple = context_format(unpacker->ctx, "%.*s", (int)(end - triple), triple);
    return add_image(unpacker, image, content);
}

/* A cubin keeps its SM number in the first byte of e_flags, and from ABI version 8 in the second.
 */
int container_add_bare(struct unpacker *unpacker, struct span content)
{
    struct device_image image = unpacker->place;
    bool is_elf = content.size >= sizeof(Elf64_Ehdr) && !memcmp(content.bytes, ELFMAG, SELFMAG);
    uint64_t machine = is_elf ? field(content, offsetof(Elf64_Ehdr, e_machine), 2) : EM_NONE;
    image.target = "";
    image.triple = machine == EM_CUDA      ? "nvptx64-nvidia-cuda"
                   : machine == EM_X86_64  ? "x86_64"
                   : machine == EM_AARCH64 ? "aarch64"
                                           : "";
    if (machine == EM_CUDA)
        image.target = context_format(
            unpacker->ctx, "sm_%u",
            content.bytes[offsetof(Elf64_Ehdr, e_flags) + (content.bytes[EI_ABIVERSION] >= 8)]);
    return add_image(unpacker, image, content);
}

/* Images never overlap. Holding them to that keeps the work linear in the size of the file. */
static bool take_image(struct span container, uint64_t offset, uint64_t size, uint64_t *taken,
                       struct span *image)
{
    if (!range_fits(offset, size, container.size) || size > container.size - *taken)
        return false;
    *taken += size;
    *image = (struct span){container.bytes + offset, size};
    return true;
}

static int unpack_bundle(struct unpacker *unpacker, struct span span, uint64_t *extent)
{
    struct cursor cursor = {span.bytes, span.size, CONTAINER_MAGIC_SIZE, false};
    uint64_t count = cursor_uint(&cursor, 8), taken = 0, end = 0;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t offset = cursor_uint(&cursor, 8), size = cursor_uint(&cursor, 8);
        uint64_t id_size = cursor_uint(&cursor, 8);
        struct span id = {cursor_take(&cursor, id_size), id_size}, image;
        if (cursor.overrun || !id_size)
            return damaged(unpacker);
        if (!size)
            continue; /* The host's entry is a placeholder. */
        if (!take_image(span, offset, size, &taken, &image))
            return damaged(unpacker);
        end = MAX(end, offset + size);
        TRY(container_add_bundled(unpacker, span_text(unpacker->ctx, id), image));
    }
    *extent = MAX(end, cursor.at);
    return cursor.overrun || taken > *extent ? damaged(unpacker) : 0;
}

/* Returns how many bytes of `from` it took to fill `to` exactly, or 0. */
static uint64_t decompress(bool is_zstd, struct span from, uint8_t *to, uint64_t size)
{
    if (is_zstd) {
        size_t used = ZSTD_findFrameCompressedSize(from.bytes, from.size);
        return !ZSTD_isError(used) && ZSTD_decompress(to, size, from.bytes, used) == size ? used
                                                                                          : 0;
    }
    uLong made = size, used = from.size;
    return uncompress2(to, &made, from.bytes, &used) == Z_OK && made == size ? used : 0;
}

/* After the magic come a u16 version, a u16 method, the total size (from version 2), the plain
 * size and a 64-bit hash. Version 3 widens both sizes. */
static int unpack_compressed(struct unpacker *unpacker, struct span span, uint64_t *extent)
{
    uint64_t version = field(span, 4, 2), method = field(span, 6, 2);
    if (version < 1 || version > 3 || method > 1)
        return too_new(unpacker);
    size_t width = version == 3 ? 8 : 4, plain_at = version == 1 ? 8 : 8 + width;
    uint64_t header = plain_at + width + 8, size = field(span, plain_at, width);
    if (size > MOST_BUNDLE_BYTES)
        return refuse(unpacker, ERR_LIMIT, "expands past the limit of 2 GiB",
                      "build it for fewer targets, or unpack it with clang-offload-bundler");
    unpacker->decompressed += size;
    if (unpacker->decompressed > MOST_BUNDLE_BYTES + MOST_EXPANSION * unpacker->file->size)
        return refuse(unpacker, ERR_LIMIT,
                      "takes the total past the limit of 2 GiB plus 256 times the file's size",
                      "unpack the bundles with clang-offload-bundler");

    struct context *scratch = context_child(unpacker->ctx);
    uint8_t *plain = NEW(scratch, uint8_t, size);
    uint64_t used = decompress(method == 1, span_from(span, header), plain, size), ignored;
    unpacker->place.compression = method == 1 ? "zstd" : "zlib";
    int status = used && container_of(plain, size) == CONTAINER_BUNDLE
                     ? unpack_bundle(unpacker, (struct span){plain, size}, &ignored)
                     : damaged(unpacker);
    context_free(scratch);
    *extent = header + used;
    return status;
}

enum {
    FATBIN_HEADER_SIZE = 16,
    FATBIN_SHORTEST_ENTRY = 48,
    FATBIN_PTX = 1,
    FATBIN_CUBIN = 2,
    FATBIN_LTO_IR = 8,
    FATBIN_LZ4 = 0x2000,
    FATBIN_ZSTD = 0x8000,
    FATBIN_ARCH_SPECIFIC = 0x100000,
    FATBIN_FAMILY_SPECIFIC = 0x200000,
};

static int add_fatbin_entry(struct unpacker *unpacker, struct span header, struct span payload)
{
    uint64_t kind = field(header, 0, 2), flags = field(header, 40, 8);
    const char *prefix = kind == FATBIN_PTX ? "compute" : kind == FATBIN_LTO_IR ? "lto" : "sm";
    const char *suffix = flags & FATBIN_ARCH_SPECIFIC     ? "a"
                         : flags & FATBIN_FAMILY_SPECIFIC ? "f"
                                                          : "";
    struct device_image image = unpacker->place;
    image.triple = "nvptx64-nvidia-cuda";
    image.target =
        context_format(unpacker->ctx, "%s_%" PRIu64 "%s", prefix, field(header, 28, 4), suffix);
    image.kind = kind == FATBIN_PTX      ? "ptx"
                 : kind == FATBIN_CUBIN  ? "cubin"
                 : kind == FATBIN_LTO_IR ? "lto-ir"
                                         : "unknown";
    if (flags & (FATBIN_LZ4 | FATBIN_ZSTD)) {
        image.compression = flags & FATBIN_ZSTD ? "zstd" : "lz4";
        image.size = field(header, 56, 8);
        payload.size = MIN(payload.size, field(header, 16, 4));
    }
    return image.size > INT64_MAX ? damaged(unpacker) : add_image(unpacker, image, payload);
}

static int unpack_fatbin(struct unpacker *unpacker, struct span span, uint64_t *extent)
{
    uint64_t at = field(span, 6, 2), size = field(span, 8, 8);
    if (at < FATBIN_HEADER_SIZE || !range_fits(at, size, span.size))
        return damaged(unpacker);
    if (field(span, 4, 2) != 1)
        return too_new(unpacker);
    span.size = *extent = at + size;
    while (at < span.size) {
        struct span entry = span_from(span, at);
        uint64_t header = field(entry, 4, 4), payload = field(entry, 8, 8);
        if (header < FATBIN_SHORTEST_ENTRY || !range_fits(header, payload, entry.size))
            return damaged(unpacker);
        TRY(add_fatbin_entry(unpacker, (struct span){entry.bytes, header},
                             (struct span){entry.bytes + header, payload}));
        at += header + payload;
    }
    return 0;
}

enum {
    OFFLOAD_HEADER_SIZE = 32,
    OFFLOAD_ENTRY_SIZE = 40,
    OFFLOAD_MOST_STRINGS = 256,
    OFFLOAD_PTX = 5,
};

/* An entry's strings are pairs of offsets; version 2 adds the value's length to each. */
static const char *offload_string(struct context *ctx, struct span span, struct span entry,
                                  const char *key)
{
    uint64_t step = field(span, 4, 4) == 1 ? 16 : 24;
    struct span table = span_from(span, field(entry, 8, 8));
    for (uint64_t i = 0; i < MIN(field(entry, 16, 8), OFFLOAD_MOST_STRINGS); i++) {
        struct span name = span_from(span, field(table, i * step, 8));
        struct span value = span_from(span, field(table, i * step + 8, 8));
        if (step == 24)
            value.size = MIN(value.size, field(table, i * step + 16, 8));
        if (name.size > strlen(key) && memcmp(name.bytes, key, strlen(key) + 1) == 0)
            return span_text(ctx, value);
    }
    return "";
}

static int unpack_offload_binary(struct unpacker *unpacker, struct span span, uint64_t *extent)
{
    uint64_t version = field(span, 4, 4), size = field(span, 8, 8), first = field(span, 16, 8);
    uint64_t count = version == 1 ? 1 : field(span, 24, 8), taken = 0;
    if (version < 1 || version > 2)
        return too_new(unpacker);
    if (size < OFFLOAD_HEADER_SIZE || size > span.size || count > size ||
        !range_fits(first, count * OFFLOAD_ENTRY_SIZE, size))
        return damaged(unpacker);
    span.size = *extent = size;
    for (uint64_t i = 0; i < count; i++) {
        struct span entry = span_from(span, first + i * OFFLOAD_ENTRY_SIZE), content;
        if (!take_image(span, field(entry, 24, 8), field(entry, 32, 8), &taken, &content))
            return damaged(unpacker);
        if (!content.size)
            continue; /* Metadata only. */
        struct device_image image = unpacker->place;
        image.triple = offload_string(unpacker->ctx, span, entry, "triple");
        image.target = offload_string(unpacker->ctx, span, entry, "arch");
        image.kind = field(entry, 0, 2) == OFFLOAD_PTX ? "ptx" : NULL;
        TRY(add_image(unpacker, image, content));
    }
    return 0;
}

int container_unpack(struct unpacker *unpacker, struct span span, uint64_t *extent)
{
    unpacker->place.container = container_of(span.bytes, span.size);
    unpacker->place.container_offset = (uint64_t)(span.bytes - unpacker->file->bytes);
    unpacker->place.compression = NULL;
    switch (unpacker->place.container) {
    case CONTAINER_BUNDLE:
        return unpack_bundle(unpacker, span, extent);
    case CONTAINER_COMPRESSED:
        return unpack_compressed(unpacker, span, extent);
    case CONTAINER_FATBIN:
        return unpack_fatbin(unpacker, span, extent);
    case CONTAINER_OFFLOAD_BINARY:
        return unpack_offload_binary(unpacker, span, extent);
    default:
        return damaged(unpacker);
    }
}
