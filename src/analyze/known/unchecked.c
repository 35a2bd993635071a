#include "analyze/known/unchecked.h"

#include "analyze/known/libc.h"
#include "support/text.h"

const struct doubt *find_unchecked(const struct code *code, const uint64_t *recorded_at,
                                   const struct sanitized *sanitized, struct data_scan scan)
{
    struct doubt *unchecked = NEW(code->ctx, struct doubt, code->functions.count);
    const bool holds_collector =
        code->image->is_stripped && symbols_find(&code->image->symbols, "GC_malloc");
    for (size_t i = 0; i < code->functions.count; i++) {
        const struct function *function = &code->functions.at[i];
        unchecked[i] = function->uncopyable;
        if (recorded_at[i])
            doubt_raise(&unchecked[i], REASON_ADDRESS_RECORDED, recorded_at[i]);
        if (sanitized->uses_asan && sanitized->is_runtime_function[i])
            doubt_raise_first(&unchecked[i], REASON_SANITIZER_RUNTIME, NULL);
        if (sanitized->uses_asan && sanitized->is_instrumented[function->family])
            doubt_raise(&unchecked[i], REASON_HAS_ASAN, 0);
        /* The collector also reads across the redzones of other files. */
        if (scan.is_found &&
            (function->name ? text_starts(function->name, "GC_") : holds_collector))
            doubt_raise(&unchecked[i], REASON_DATA_SCAN, scan.site);
    }
    EACH(const struct symbol, symbol, &code->image->symbols) {
        const struct function *function =
            is_libc_string_function(code->input, symbol) ? function_at(code, symbol->value) : NULL;
        if (function)
            doubt_raise_first(&unchecked[function_number(code, function)], REASON_STRING_FUNCTION,
                              NULL);
    }
    return unchecked;
}
