/* rpm writes zstd with no checksum, and libarchive passes over rpm's headers, so damage to a
 * payload shows only in the signature header. That follows a lead of 96 bytes, and is big-endian: a
 * magic, a count of entries and a size of data; entries of a tag, a type, an offset and a count;
 * the data. */
#include "package/rpm.h"

#include <nettle/md5.h>

#include "support/bytes.h"

enum {
    COUNTS_AT = 96 + 8,
    ENTRY_SIZE = 16,
    TAG_MD5 = 1004, /* Of all that follows the signature header. */
};

static uint64_t take_word(struct cursor *cursor)
{
    return __builtin_bswap32((uint32_t)cursor_uint(cursor, 4));
}

static int check_md5(struct stream *rest, const uint8_t *wanted)
{
    struct md5_ctx state;
    uint8_t sum[MD5_DIGEST_SIZE];
    md5_init(&state);
    while (!stream_next(rest) && rest->filled)
        md5_update(&state, rest->filled, rest->block);
    md5_digest(&state, sizeof sum, sum);
    if (rest->status || memcmp(sum, wanted, sizeof sum) != 0)
        return stream_damaged(rest, "its MD5 sum is wrong");
    return 0;
}

int rpm_check_sum(struct stream *source, const struct file *file)
{
    struct cursor cursor = {file->bytes, file->size, COUNTS_AT, false};
    uint64_t count = take_word(&cursor), size = take_word(&cursor);
    uint64_t data = cursor.at + count * ENTRY_SIZE, end = align_up(data + size, 8);
    if (cursor.overrun || end > file->size)
        return stream_damaged(source, NULL);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t tag = take_word(&cursor);
        take_word(&cursor);
        uint64_t offset = take_word(&cursor);
        if (take_word(&cursor) == MD5_DIGEST_SIZE && tag == TAG_MD5 &&
            range_fits(offset, MD5_DIGEST_SIZE, size))
            return check_md5(
                stream_of_range(source->ctx, source->allowance, file, end, file->size - end),
                file->bytes + data + offset);
    }
    return 0;
}
