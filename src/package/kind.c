#include "package/kind.h"

#include <stdlib.h>

#include "support/bytes.h"

enum {
    TAR_SUM_AT = 148,
    TAR_SUM_SIZE = 8,
};

#define MAGIC(text) text, sizeof(text) - 1
#define AR_MAGIC MAGIC("!<arch>\n")

/* A tar file opens with a member's name, which may look like any other magic. */
static const struct {
    enum package_kind kind;
    uint64_t at;
    const char *bytes;
    size_t size;
} magics[] = {
    {PACKAGE_TAR, 257, MAGIC("ustar\0")},
    {PACKAGE_TAR, 257, MAGIC("ustar  \0")},
    {PACKAGE_ZIP, 0, MAGIC("PK\3\4")},
    {PACKAGE_AR, 0, AR_MAGIC},
    {PACKAGE_CPIO, 0, MAGIC("070701")},
    {PACKAGE_CPIO, 0, MAGIC("070702")},
    {PACKAGE_CPIO, 0, MAGIC("070707")},
    {PACKAGE_CPIO, 0, MAGIC("07070X")}, /* rpm's own, for files of 4 GiB and more. */
    {PACKAGE_RPM, 0, MAGIC("\xed\xab\xee\xdb")},
    {PACKAGE_GZIP, 0, MAGIC("\x1f\x8b\x08")},
    {PACKAGE_BZIP2, 4, MAGIC("1AY&SY")},
    {PACKAGE_XZ, 0, MAGIC("\3757zXZ\0")},
    {PACKAGE_ZSTD, 0, MAGIC("\x28\xb5\x2f\xfd")},
    {PACKAGE_ZSTD, 0, MAGIC("\x50\x2a\x4d\x18")}, /* pzstd opens with a skippable frame. */
    {PACKAGE_LZ4, 0, MAGIC("\x04\x22\x4d\x18")},
};

static bool holds(const struct file *file, uint64_t at, const char *bytes, size_t size)
{
    return range_fits(at, size, file->size) && memcmp(file->bytes + at, bytes, size) == 0;
}

static uint64_t take_big(struct cursor *cursor, size_t width)
{
    return __builtin_bswap64(cursor_uint(cursor, width)) >> (64 - 8 * width);
}

/* After the magic and a count, each entry has a CPU type and subtype, an offset and a size. */
bool package_slice(const struct file *file, uint64_t index, uint64_t *offset, uint64_t *size)
{
    bool is_wide = holds(file, 0, MAGIC("\xca\xfe\xba\xbf"));
    struct cursor cursor = {file->bytes, file->size, 4, false};
    if ((!is_wide && !holds(file, 0, MAGIC("\xca\xfe\xba\xbe"))) || index >= take_big(&cursor, 4))
        return false;
    cursor_take(&cursor, index * (is_wide ? 32 : 20) + 8);
    *offset = take_big(&cursor, is_wide ? 8 : 4);
    *size = take_big(&cursor, is_wide ? 8 : 4);
    return !cursor.overrun;
}

/* The oldest tar format has no magic, only a checksum, in which its own field counts as spaces. */
static bool starts_old_tar(const struct file *file)
{
    char field[TAR_SUM_SIZE + 1] = "";
    uint64_t sum = 0;
    if (file->size < TAR_BLOCK_SIZE)
        return false;
    memcpy(field, file->bytes + TAR_SUM_AT, TAR_SUM_SIZE);
    for (size_t i = 0; i < TAR_BLOCK_SIZE; i++)
        sum += i - TAR_SUM_AT < TAR_SUM_SIZE ? ' ' : file->bytes[i];
    return strtoull(field, NULL, 8) == sum;
}

enum package_kind package_kind_of(const struct file *file)
{
    uint64_t offset, size;
    if (starts_old_tar(file))
        return PACKAGE_TAR;
    for (size_t i = 0; i < COUNT_OF(magics); i++)
        if (holds(file, magics[i].at, magics[i].bytes, magics[i].size))
            return magics[i].kind;
    return package_slice(file, 0, &offset, &size) && holds(file, offset, AR_MAGIC)
               ? PACKAGE_UNIVERSAL
               : PACKAGE_NONE;
}
