/* How long the text of a printf format is at the least, found before the call so that nothing has
 * been overwritten yet. Strings, characters and integers count exactly. The count ends at a
 * conversion whose arguments cannot be followed. */
#include "runtime/runtime.h"

enum {
    FLOAT_REGISTERS = 8,
    STACK_ALIGN = 16,
    NO_PRECISION = -1,
};

struct reader {
    const struct check_frame *frame;
    const char *at;
    unsigned next_argument, floats;
};

struct conversion {
    bool shows_sign;
    uint64_t width;
    int64_t precision;
    unsigned bits; /* Of an integer. */
};

static uint64_t take_argument(struct reader *in)
{
    const unsigned number = in->next_argument++;
    if (number < ARGUMENT_REGISTERS)
        return in->frame->arguments[number];
    /* Rounding up passes the return address that a tail call has on its stack. */
    const uint64_t *stack = runtime_pointer((in->frame->stack_pointer + STACK_ALIGN - 1) &
                                            ~(uint64_t)(STACK_ALIGN - 1));
    return stack[number - ARGUMENT_REGISTERS];
}

static bool is_among(char character, const char *set)
{
    while (*set && *set != character)
        set++;
    return *set;
}

static bool take(struct reader *in, const char *set)
{
    const bool is_next = is_among(*in->at, set);
    in->at += is_next;
    return is_next;
}

static int64_t take_number(struct reader *in)
{
    if (take(in, "*"))
        return (int32_t)take_argument(in);
    int64_t number = 0;
    while (number <= INT32_MAX && take(in, "0123456789"))
        number = 10 * number + in->at[-1] - '0';
    return number;
}

static struct conversion take_modifiers(struct reader *in)
{
    struct conversion it = {.precision = NO_PRECISION, .bits = 32};
    while (take(in, "-+ #0'"))
        it.shows_sign |= is_among(in->at[-1], "+ ");
    const int64_t width = take_number(in);
    it.width = (uint64_t)(width < 0 ? -width : width);
    if (take(in, "."))
        it.precision = take_number(in);
    while (it.bits > 8 && take(in, "h"))
        it.bits /= 2;
    while (take(in, "ljzt"))
        it.bits = 64;
    return it;
}

static uint64_t integer_length(const struct conversion *it, char letter, uint64_t argument)
{
    const bool is_signed = is_among(letter, "di");
    const bool is_negative = is_signed && argument >> (it->bits - 1) & 1;
    const unsigned base = letter == 'o' ? 8 : is_among(letter, "xX") ? 16 : 10;
    int64_t digits = 0;
    for (uint64_t rest = (is_negative ? -argument : argument) & UINT64_MAX >> (64 - it->bits); rest;
         rest /= base)
        digits++;
    const int64_t least = it->precision < 0 ? 1 : it->precision;
    return (uint64_t)(digits > least ? digits : least) +
           (is_negative || (is_signed && it->shows_sign));
}

static uint64_t string_length(const struct conversion *it, const char *text)
{
    int64_t length = 0;
    while (text && it->bits == 32 && length != it->precision && text[length])
        length++;
    return (uint64_t)length;
}

/* Returns false for a conversion that ends the count. */
static bool add_conversion(struct reader *in, uint64_t *total)
{
    const struct conversion it = take_modifiers(in);
    uint64_t length = 1;
    if (take(in, "diouxX"))
        length = integer_length(&it, in->at[-1], take_argument(in));
    else if (take(in, "s"))
        length = string_length(&it, runtime_pointer(take_argument(in)));
    else if (take(in, "cp"))
        take_argument(in);
    else if (!take(in, "aAeEfFgG") || ++in->floats > FLOAT_REGISTERS)
        return false;
    *total += length > it.width ? length : it.width;
    return true;
}

uint64_t runtime_formatted_length(const struct check_frame *frame, unsigned format_argument)
{
    struct reader in = {frame, runtime_pointer(frame->arguments[format_argument]),
                        format_argument + 1, 0};
    uint64_t total = 0;
    while (in.at && *in.at) {
        if (*in.at++ != '%' || take(&in, "%"))
            total++;
        else if (!add_conversion(&in, &total))
            break;
    }
    return total;
}
