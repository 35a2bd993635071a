/* Calls that read input. A count that exceeds the buffer does no harm while the input is short, so
 * such a call is only noted, and judged by its result. The stack pointer tells threads apart. */
#include "runtime/runtime.h"

static struct input_call *call_from(uint64_t stack_pointer)
{
    struct input_call *calls = runtime_state()->input_calls;
    for (unsigned i = 0; i < INPUT_CALL_COUNT; i++)
        if (__atomic_load_n(&calls[i].stack_pointer, __ATOMIC_RELAXED) == stack_pointer)
            return &calls[i];
    return NULL;
}

static void release(struct input_call *call)
{
    if (call)
        __atomic_store_n(&call->stack_pointer, 0, __ATOMIC_RELEASE);
}

void runtime_await_input(const struct check_frame *frame, uint64_t buffer, uint64_t unit,
                         uint64_t count)
{
    release(call_from(frame->stack_pointer)); /* A longjmp may have left one. */
    if (runtime_range_is_valid(buffer, runtime_product(unit ? unit : 1, count)))
        return;
    struct input_call *call = call_from(0);
    if (!call ||
        !__atomic_compare_exchange_n(&call->stack_pointer, &(uint64_t){0}, frame->stack_pointer,
                                     false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        return;
    call->buffer = buffer;
    call->unit = unit;
    struct runtime_zone *results = &runtime_state()->results;
    __atomic_store_n(&results->start, 0 - ALL_POINTERS / 2, __ATOMIC_RELAXED);
    __atomic_store_n(&results->size, ALL_POINTERS, __ATOMIC_RELAXED);
}

static uint64_t size_of_string(const char *text)
{
    uint64_t size = 0;
    while (text[size++])
        continue;
    return size;
}

void runtime_check_result(const struct check_frame *frame)
{
    struct input_call *noted = call_from(frame->stack_pointer);
    if (!noted)
        return;
    const uint64_t buffer = noted->buffer, unit = noted->unit, result = frame->address;
    release(noted);
    if (unit && (int64_t)result > 0)
        runtime_check_range(frame, buffer, runtime_product(unit, result), true);
    else if (!unit && result == buffer)
        runtime_check_range(frame, buffer, size_of_string(runtime_pointer(buffer)), true);
}
