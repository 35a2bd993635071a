/* The ranges that a call to one of the C library's copying and string functions is about to touch.
 * Only bytes that the function must itself read are read here. */
#include <stddef.h>

#include "runtime/runtime.h"

#define NO_LIMIT UINT64_MAX

struct call {
    const struct check_frame *frame;
    uint64_t width; /* Of a character. */
};

static uint32_t character_at(const struct call *call, uint64_t string, uint64_t index)
{
    return call->width == 1 ? ((const uint8_t *)runtime_pointer(string))[index]
                            : ((const uint32_t *)runtime_pointer(string))[index];
}

static uint64_t product(uint64_t a, uint64_t b)
{
    uint64_t result;
    return __builtin_mul_overflow(a, b, &result) ? NO_LIMIT : result;
}

static bool needs_check(uint64_t address)
{
    return runtime_state()->calls_are_wrapped ? runtime_pointer_bounds(address) != NULL
                                              : runtime_is_shadowed(address);
}

static void reads(const struct call *call, uint64_t address, uint64_t count)
{
    if (needs_check(address))
        runtime_check_range(call->frame, address, product(count, call->width), false);
}

static void writes(const struct call *call, uint64_t address, uint64_t count)
{
    if (needs_check(address))
        runtime_check_range(call->frame, address, product(count, call->width), true);
}

/* Reads up to a terminator or to `wanted`, and returns how many characters precede it. */
static uint64_t scan(const struct call *call, uint64_t string, uint32_t wanted, uint64_t limit)
{
    uint64_t length = 0;
    for (uint32_t c; length < limit && (c = character_at(call, string, length)) && c != wanted;)
        length++;
    reads(call, string, length + (length < limit));
    return length;
}

static void search_block(const struct call *call, uint64_t block, uint8_t wanted, uint64_t limit)
{
    uint64_t length = 0;
    /* Nothing ends the search outside its object, so the range is tested as it grows. */
    while (length < limit && character_at(call, block, length++) != wanted)
        if (!(length & (length - 1)))
            reads(call, block, length);
    reads(call, block, length);
}

static void compare(const struct call *call, uint64_t left, uint64_t right, uint64_t limit)
{
    uint64_t same = 0;
    while (same < limit && character_at(call, left, same) &&
           character_at(call, left, same) == character_at(call, right, same))
        same++;
    reads(call, left, same + (same < limit));
    reads(call, right, same + (same < limit));
}

static void append(const struct call *call, uint64_t to, uint64_t from, uint64_t limit)
{
    uint64_t end = to + scan(call, to, 0, NO_LIMIT) * call->width;
    writes(call, end, scan(call, from, 0, limit) + 1);
}

void runtime_check_call(const struct check_frame *frame, unsigned routine)
{
    const struct call call = {frame, routine & ROUTINE_WIDE ? sizeof(wchar_t) : 1};
    uint64_t first = frame->arguments[0], second = frame->arguments[1];
    uint64_t third = frame->arguments[2];
    if (!needs_check(first) && !(ROUTINE_TAKES_TWO(routine) && needs_check(second)))
        return;
    switch (routine & ~(unsigned)ROUTINE_WIDE) {
    case ROUTINE_MEMSET:
        writes(&call, first, third);
        break;
    case ROUTINE_BZERO:
        writes(&call, first, second);
        break;
    case ROUTINE_FWRITE:
        reads(&call, first, product(second, third));
        break;
    case ROUTINE_MEMCHR:
        search_block(&call, first, (uint8_t)second, third);
        break;
    case ROUTINE_STRLEN:
        scan(&call, first, 0, NO_LIMIT);
        break;
    case ROUTINE_STRNLEN:
        scan(&call, first, 0, second);
        break;
    case ROUTINE_STRCHR:
        scan(&call, first, call.width == 1 ? (uint8_t)second : (uint32_t)second, NO_LIMIT);
        break;
    case ROUTINE_MEMCPY:
        reads(&call, second, third);
        writes(&call, first, third);
        break;
    case ROUTINE_MEMCMP:
        reads(&call, first, third);
        reads(&call, second, third);
        break;
    case ROUTINE_STRCPY:
        writes(&call, first, scan(&call, second, 0, NO_LIMIT) + 1);
        break;
    case ROUTINE_STRNCPY:
        scan(&call, second, 0, third);
        writes(&call, first, third);
        break;
    case ROUTINE_STRCAT:
        append(&call, first, second, NO_LIMIT);
        break;
    case ROUTINE_STRNCAT:
        append(&call, first, second, third);
        break;
    case ROUTINE_STRCMP:
        compare(&call, first, second, NO_LIMIT);
        break;
    case ROUTINE_STRNCMP:
        compare(&call, first, second, third);
        break;
    default:
        break;
    }
}
