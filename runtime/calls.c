/* The ranges that a call to one of the C library's copying, string and formatting functions is
 * about to touch. Only bytes that the function must itself read are read here. */
#include <stddef.h>

#include "runtime/runtime.h"

#define NO_LIMIT UINT64_MAX

struct call {
    const struct check_frame *frame;
    uint64_t width;  /* Of a character. */
    bool is_wrapped; /* ASan tests its ranges for poison. */
};

static uint32_t character_at(const struct call *call, uint64_t string, uint64_t index)
{
    return call->width == 1 ? ((const uint8_t *)runtime_pointer(string))[index]
                            : ((const uint32_t *)runtime_pointer(string))[index];
}

static bool needs_check(const struct call *call, uint64_t address)
{
    struct manifest_entry thread_local;
    if (runtime_thread_local_at(address, &thread_local))
        return true;
    return call->is_wrapped ? runtime_pointer_bounds(address) != NULL
                            : runtime_is_shadowed(address);
}

static void reads(const struct call *call, uint64_t address, uint64_t count)
{
    if (needs_check(call, address))
        runtime_check_range(call->frame, address, runtime_product(count, call->width), false);
}

/* A string function stops at a literal's terminator, so only these can leave one. */
static void reads_block(const struct call *call, uint64_t address, uint64_t count)
{
    runtime_check_text(call->frame, address, runtime_product(count, call->width));
    reads(call, address, count);
}

static void writes(const struct call *call, uint64_t address, uint64_t count)
{
    if (needs_check(call, address))
        runtime_check_range(call->frame, address, runtime_product(count, call->width), true);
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

/* A limit that exceeds the buffer does no harm while the text fits. */
static void format(const struct call *call, unsigned format_argument, uint64_t limit)
{
    const uint64_t buffer = call->frame->arguments[0];
    if (limit != NO_LIMIT && runtime_range_is_valid(buffer, limit))
        return;
    const uint64_t size = runtime_formatted_length(call->frame, format_argument) + 1;
    writes(call, buffer, size < limit ? size : limit);
}

/* The fortified forms of read and fread stop the program for their count alone. */
static void check_input_or_output(const struct call *call, unsigned routine)
{
    const uint64_t *arguments = call->frame->arguments;
    switch (routine) {
    case ROUTINE_SPRINTF:
        format(call, 1, NO_LIMIT);
        break;
    case ROUTINE_SPRINTF_CHK:
        format(call, 3, NO_LIMIT);
        break;
    case ROUTINE_SNPRINTF:
        format(call, 2, arguments[1]);
        break;
    case ROUTINE_SNPRINTF_CHK:
        format(call, 4, arguments[1]);
        break;
    case ROUTINE_READ:
        runtime_await_input(call->frame, arguments[1], 1, arguments[2]);
        break;
    case ROUTINE_READ_CHK:
        if (arguments[2] > arguments[3])
            writes(call, arguments[1], arguments[2]);
        break;
    case ROUTINE_FREAD:
        if (arguments[1])
            runtime_await_input(call->frame, arguments[0], arguments[1], arguments[2]);
        break;
    case ROUTINE_FREAD_CHK:
        if (runtime_product(arguments[2], arguments[3]) > arguments[1])
            writes(call, arguments[0], runtime_product(arguments[2], arguments[3]));
        break;
    case ROUTINE_FGETS:
        if ((int32_t)arguments[1] > 0)
            runtime_await_input(call->frame, arguments[0], 0, (uint32_t)arguments[1]);
        break;
    default:
        break;
    }
}

/* Opens the zones that the checks before calls test their arguments against. */
void runtime_open_ranges(void)
{
    const struct runtime_text *texts = runtime_at(runtime_config.texts);
    const uint64_t count = runtime_config.text_count;
    uint64_t start = count ? texts[0].start : UINT64_MAX, end = count ? texts[count - 1].end : 0;
    EACH_ENTRY(entry) {
        if (!(entry->flags & ENTRY_POINTER_BOUNDED))
            continue;
        start = start < entry->address ? start : entry->address;
        end = end > entry->address + entry->size ? end : entry->address + entry->size;
    }
    struct runtime_state *state = runtime_state();
    state->ranges.start = runtime_bias() + start;
    __atomic_store_n(&state->ranges.size, end ? end - start : 0, __ATOMIC_RELEASE);
    __atomic_store_n(&state->everything.size, ALL_POINTERS, __ATOMIC_RELAXED);
}

void runtime_check_call(const struct check_frame *frame, unsigned routine)
{
    const struct call call = {frame, routine & ROUTINE_WIDE ? sizeof(wchar_t) : 1,
                              runtime_state()->calls_are_wrapped && !(routine & ROUTINE_UNWRAPPED)};
    uint64_t first = frame->arguments[0], second = frame->arguments[1];
    uint64_t third = frame->arguments[2];
    if (!ROUTINE_READS_BLOCK(routine) && !needs_check(&call, first) &&
        !(ROUTINE_TAKES_TWO(routine) && needs_check(&call, second)))
        return;
    switch (routine % ROUTINE_WIDE) {
    case ROUTINE_MEMSET:
        writes(&call, first, third);
        break;
    case ROUTINE_BZERO:
        writes(&call, first, second);
        break;
    case ROUTINE_FWRITE:
        reads_block(&call, first, runtime_product(second, third));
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
        reads_block(&call, second, third);
        writes(&call, first, third);
        break;
    case ROUTINE_MEMCMP:
        reads_block(&call, first, third);
        reads_block(&call, second, third);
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
        check_input_or_output(&call, routine % ROUTINE_WIDE);
        break;
    }
}
