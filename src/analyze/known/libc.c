#include "analyze/known/libc.h"

#include "runtime/abi.h"
#include "support/text.h"

#define WIDE(routine) ((routine) | ROUTINE_WIDE)
#define UNWRAPPED(routine) ((routine) | ROUTINE_UNWRAPPED)

enum libc_trait {
    LIBC_WRITES = 1 << 0,
    LIBC_READS_AROUND = 1 << 1, /* Its body reads past its operands on purpose. */
    LIBC_NEVER_RETURNS = 1 << 2,
};

/* Sorted by name. ROUTINE_NONE is for a function whose range is not known before the call. */
static const struct known {
    const char *name;
    uint8_t routine;
    uint8_t traits; /* enum libc_trait */
} known[] = {
    {"_Exit", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"_Unwind_Resume", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"_ZSt9terminatev", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"__assert_fail", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"__cxa_rethrow", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"__cxa_throw", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"__fread_chk", UNWRAPPED(ROUTINE_FREAD_CHK), LIBC_WRITES},
    {"__longjmp_chk", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"__read_chk", UNWRAPPED(ROUTINE_READ_CHK), LIBC_WRITES},
    {"__snprintf_chk", UNWRAPPED(ROUTINE_SNPRINTF_CHK), LIBC_WRITES},
    {"__sprintf_chk", UNWRAPPED(ROUTINE_SPRINTF_CHK), LIBC_WRITES},
    {"__stack_chk_fail", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"_exit", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"_longjmp", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"abort", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"bcmp", ROUTINE_MEMCMP, LIBC_READS_AROUND},
    {"bzero", ROUTINE_BZERO, LIBC_WRITES | LIBC_READS_AROUND},
    {"err", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"errx", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"exit", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"explicit_bzero", UNWRAPPED(ROUTINE_BZERO), LIBC_WRITES},
    {"fgets", ROUTINE_FGETS, LIBC_WRITES},
    {"fputs", ROUTINE_STRLEN, 0},
    {"fread", ROUTINE_FREAD, LIBC_WRITES},
    {"fwrite", ROUTINE_FWRITE, 0},
    {"longjmp", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"memchr", ROUTINE_MEMCHR, LIBC_READS_AROUND},
    {"memcmp", ROUTINE_MEMCMP, LIBC_READS_AROUND},
    {"memcmpeq", UNWRAPPED(ROUTINE_MEMCMP), LIBC_READS_AROUND},
    {"memcpy", ROUTINE_MEMCPY, LIBC_WRITES | LIBC_READS_AROUND},
    {"memmove", ROUTINE_MEMCPY, LIBC_WRITES | LIBC_READS_AROUND},
    {"mempcpy", UNWRAPPED(ROUTINE_MEMCPY), LIBC_WRITES | LIBC_READS_AROUND},
    {"memrchr", ROUTINE_NONE, LIBC_READS_AROUND},
    {"memset", ROUTINE_MEMSET, LIBC_WRITES | LIBC_READS_AROUND},
    {"pthread_exit", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"puts", ROUTINE_STRLEN, 0},
    {"quick_exit", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"rawmemchr", ROUTINE_NONE, LIBC_READS_AROUND},
    {"read", ROUTINE_READ, LIBC_WRITES},
    {"siglongjmp", ROUTINE_NONE, LIBC_NEVER_RETURNS},
    {"snprintf", ROUTINE_SNPRINTF, LIBC_WRITES},
    {"sprintf", ROUTINE_SPRINTF, LIBC_WRITES},
    {"stpcpy", UNWRAPPED(ROUTINE_STRCPY), LIBC_WRITES | LIBC_READS_AROUND},
    {"stpncpy", UNWRAPPED(ROUTINE_STRNCPY), LIBC_WRITES | LIBC_READS_AROUND},
    {"strcasecmp", ROUTINE_STRCMP, LIBC_READS_AROUND}, /* It reads at least as far as strcmp. */
    {"strcat", ROUTINE_STRCAT, LIBC_WRITES | LIBC_READS_AROUND},
    {"strchr", ROUTINE_STRCHR, LIBC_READS_AROUND},
    {"strchrnul", ROUTINE_STRCHR, LIBC_READS_AROUND},
    {"strcmp", ROUTINE_STRCMP, LIBC_READS_AROUND},
    {"strcpy", ROUTINE_STRCPY, LIBC_WRITES | LIBC_READS_AROUND},
    {"strcspn", ROUTINE_NONE, LIBC_READS_AROUND},
    {"strdup", ROUTINE_STRLEN, 0},
    {"strlen", ROUTINE_STRLEN, LIBC_READS_AROUND},
    {"strncasecmp", ROUTINE_STRNCMP, LIBC_READS_AROUND},
    {"strncat", ROUTINE_STRNCAT, LIBC_WRITES | LIBC_READS_AROUND},
    {"strncmp", ROUTINE_STRNCMP, LIBC_READS_AROUND},
    {"strncpy", ROUTINE_STRNCPY, LIBC_WRITES | LIBC_READS_AROUND},
    {"strndup", ROUTINE_STRNLEN, 0},
    {"strnlen", ROUTINE_STRNLEN, LIBC_READS_AROUND},
    {"strpbrk", ROUTINE_NONE, LIBC_READS_AROUND},
    {"strrchr", ROUTINE_STRLEN, LIBC_READS_AROUND},
    {"strspn", ROUTINE_NONE, LIBC_READS_AROUND},
    {"strstr", ROUTINE_NONE, LIBC_READS_AROUND},
    {"wcpcpy", UNWRAPPED(WIDE(ROUTINE_STRCPY)), LIBC_WRITES | LIBC_READS_AROUND},
    {"wcpncpy", UNWRAPPED(WIDE(ROUTINE_STRNCPY)), LIBC_WRITES | LIBC_READS_AROUND},
    {"wcscat", WIDE(ROUTINE_STRCAT), LIBC_WRITES | LIBC_READS_AROUND},
    {"wcschr", UNWRAPPED(WIDE(ROUTINE_STRCHR)), LIBC_READS_AROUND},
    {"wcscmp", UNWRAPPED(WIDE(ROUTINE_STRCMP)), LIBC_READS_AROUND},
    {"wcscpy", UNWRAPPED(WIDE(ROUTINE_STRCPY)), LIBC_WRITES | LIBC_READS_AROUND},
    {"wcslen", WIDE(ROUTINE_STRLEN), LIBC_READS_AROUND},
    {"wcsncat", WIDE(ROUTINE_STRNCAT), LIBC_WRITES | LIBC_READS_AROUND},
    {"wcsncmp", UNWRAPPED(WIDE(ROUTINE_STRNCMP)), LIBC_READS_AROUND},
    {"wcsncpy", UNWRAPPED(WIDE(ROUTINE_STRNCPY)), LIBC_WRITES | LIBC_READS_AROUND},
    {"wcsnlen", WIDE(ROUTINE_STRNLEN), LIBC_READS_AROUND},
    {"wcsrchr", UNWRAPPED(WIDE(ROUTINE_STRLEN)), LIBC_READS_AROUND},
    {"wmemchr", ROUTINE_NONE, LIBC_READS_AROUND},
    {"wmemcmp", UNWRAPPED(WIDE(ROUTINE_MEMCMP)), LIBC_READS_AROUND},
    {"wmemcpy", UNWRAPPED(WIDE(ROUTINE_MEMCPY)), LIBC_WRITES | LIBC_READS_AROUND},
    {"wmemmove", UNWRAPPED(WIDE(ROUTINE_MEMCPY)), LIBC_WRITES | LIBC_READS_AROUND},
    {"wmempcpy", UNWRAPPED(WIDE(ROUTINE_MEMCPY)), LIBC_WRITES | LIBC_READS_AROUND},
    {"wmemset", UNWRAPPED(WIDE(ROUTINE_MEMSET)), LIBC_WRITES | LIBC_READS_AROUND},
};

struct stem {
    const char *text;
    size_t length;
};

static int by_name(const void *key, const void *element)
{
    const struct stem *stem = key;
    const char *name = ((const struct known *)element)->name;
    int order = strncmp(stem->text, name, stem->length);
    return order ? order : -(name[stem->length] != 0);
}

static const struct known *find(const char *name, size_t length)
{
    return bsearch(&(struct stem){name, length}, known, COUNT_OF(known), sizeof *known, by_name);
}

bool libc_never_returns(const char *name)
{
    if (!name)
        return false;
    const struct known *function = find(name, strlen(name));
    return function ? function->traits & LIBC_NEVER_RETURNS
                    : text_starts(name, "_ZSt") && strstr(name, "__throw_");
}

/* Takes NAME, and the reserved __NAME and __NAME_chk. Those start with the same arguments unless
 * they have a row of their own, and ASan's library wraps hardly any of them. */
static struct known find_called(const char *name)
{
    const struct known *row = find(name, strlen(name));
    if (row || !text_starts(name, "__"))
        return row ? *row : (struct known){0};
    row = find(name + 2, strlen(name + 2) - (text_ends(name + 2, "_chk") ? strlen("_chk") : 0));
    if (!row || !row->routine || ROUTINE_READS_INPUT(row->routine))
        return (struct known){0};
    return (struct known){name, UNWRAPPED(row->routine), row->traits};
}

/* Programs use BSD's names for functions of their own, so they count only as the C library's. */
static const char *standard_name(const char *name)
{
    return text_equal(name, "index") ? "strchr" : text_equal(name, "rindex") ? "strrchr" : name;
}

/* The library's function that an instruction is sure to call, or an empty row. A file's own
 * function of such a name may be anything, and is checked from within. */
static struct known libc_called(const struct code *code, const struct doubt *unchecked,
                                const struct insn *insn)
{
    const struct import *import = import_called(code, insn);
    const struct function *callee =
        import || !insn_is_direct_branch(insn) ? NULL : function_at(code, insn->target);
    if (import ? import->definition != 0
               : !callee ||
                     !doubt_has(&unchecked[function_number(code, callee)], REASON_STRING_FUNCTION))
        return (struct known){0};
    const char *name = name_called(code, insn);
    if (name && (!import || import->is_from_library))
        name = standard_name(name);
    return name ? find_called(name) : (struct known){0};
}

uint8_t routine_called(const struct code *code, const struct doubt *unchecked,
                       const struct insn *insn, bool writers_only)
{
    if (insn->flow == FLOW_NEXT || insn->flow == FLOW_BRANCH)
        return ROUTINE_NONE;
    const struct known function = libc_called(code, unchecked, insn);
    /* A tail call's result cannot be seen. */
    if (ROUTINE_READS_INPUT(function.routine) && !insn_is_call(insn))
        return ROUTINE_NONE;
    return function.traits & LIBC_WRITES || !writers_only ? function.routine : ROUTINE_NONE;
}

/* glibc names the variants of a function like __strlen_avx2. */
bool is_libc_string_function(const struct input *input, const struct symbol *symbol)
{
    if (!input->is_static || symbol->type != STT_FUNC || !symbol_in_section(symbol))
        return false;
    const char *name = symbol->name;
    const struct known *found = NULL;
    if (text_starts(name, "__"))
        found = find(name + 2, strcspn(name + 2, "_."));
    else if (symbol->bind != STB_LOCAL || symbol->other || !symbol->file)
        found = find(name, strlen(name));
    return found && found->traits & LIBC_READS_AROUND;
}
