#include "analyze/known/routines.h"

#include "runtime/abi.h"
#include "support/text.h"

#define WIDE(routine) ((routine) | ROUTINE_WIDE)

/* Sorted by name. A function whose range depends on its result has ROUTINE_NONE. */
static const struct known {
    const char *name;
    uint8_t routine;
    bool writes;
    bool is_plain_c; /* Its body can be checked like any other. */
} known[] = {
    {"bcmp", ROUTINE_MEMCMP, false, false},
    {"bzero", ROUTINE_BZERO, true, false},
    {"explicit_bzero", ROUTINE_BZERO, true, true},
    {"fputs", ROUTINE_STRLEN, false, true},
    {"fwrite", ROUTINE_FWRITE, false, true},
    {"memchr", ROUTINE_MEMCHR, false, false},
    {"memcmp", ROUTINE_MEMCMP, false, false},
    {"memcmpeq", ROUTINE_MEMCMP, false, false},
    {"memcpy", ROUTINE_MEMCPY, true, false},
    {"memmove", ROUTINE_MEMCPY, true, false},
    {"mempcpy", ROUTINE_MEMCPY, true, false},
    {"memrchr", ROUTINE_NONE, false, false},
    {"memset", ROUTINE_MEMSET, true, false},
    {"puts", ROUTINE_STRLEN, false, true},
    {"rawmemchr", ROUTINE_NONE, false, false},
    {"stpcpy", ROUTINE_STRCPY, true, false},
    {"stpncpy", ROUTINE_STRNCPY, true, false},
    {"strcasecmp", ROUTINE_STRCMP, false, false}, /* It reads at least as far as strcmp. */
    {"strcat", ROUTINE_STRCAT, true, false},
    {"strchr", ROUTINE_STRCHR, false, false},
    {"strchrnul", ROUTINE_STRCHR, false, false},
    {"strcmp", ROUTINE_STRCMP, false, false},
    {"strcpy", ROUTINE_STRCPY, true, false},
    {"strcspn", ROUTINE_NONE, false, false},
    {"strdup", ROUTINE_STRLEN, false, true},
    {"strlen", ROUTINE_STRLEN, false, false},
    {"strncasecmp", ROUTINE_STRNCMP, false, false},
    {"strncat", ROUTINE_STRNCAT, true, false},
    {"strncmp", ROUTINE_STRNCMP, false, false},
    {"strncpy", ROUTINE_STRNCPY, true, false},
    {"strndup", ROUTINE_STRNLEN, false, true},
    {"strnlen", ROUTINE_STRNLEN, false, false},
    {"strpbrk", ROUTINE_NONE, false, false},
    {"strrchr", ROUTINE_STRLEN, false, false},
    {"strspn", ROUTINE_NONE, false, false},
    {"strstr", ROUTINE_NONE, false, false},
    {"wcpcpy", WIDE(ROUTINE_STRCPY), true, false},
    {"wcpncpy", WIDE(ROUTINE_STRNCPY), true, false},
    {"wcscat", WIDE(ROUTINE_STRCAT), true, false},
    {"wcschr", WIDE(ROUTINE_STRCHR), false, false},
    {"wcscmp", WIDE(ROUTINE_STRCMP), false, false},
    {"wcscpy", WIDE(ROUTINE_STRCPY), true, false},
    {"wcslen", WIDE(ROUTINE_STRLEN), false, false},
    {"wcsncat", WIDE(ROUTINE_STRNCAT), true, false},
    {"wcsncmp", WIDE(ROUTINE_STRNCMP), false, false},
    {"wcsncpy", WIDE(ROUTINE_STRNCPY), true, false},
    {"wcsnlen", WIDE(ROUTINE_STRNLEN), false, false},
    {"wcsrchr", WIDE(ROUTINE_STRLEN), false, false},
    {"wmemchr", ROUTINE_NONE, false, false},
    {"wmemcmp", WIDE(ROUTINE_MEMCMP), false, false},
    {"wmemcpy", WIDE(ROUTINE_MEMCPY), true, false},
    {"wmemmove", WIDE(ROUTINE_MEMCPY), true, false},
    {"wmempcpy", WIDE(ROUTINE_MEMCPY), true, false},
    {"wmemset", WIDE(ROUTINE_MEMSET), true, false},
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

/* Takes NAME, and the reserved __NAME and __NAME_chk, which start with the same arguments. */
static const struct known *find_called(const char *name)
{
    if (!text_starts(name, "__"))
        return find(name, strlen(name));
    return find(name + 2, strlen(name + 2) - (text_ends(name + 2, "_chk") ? strlen("_chk") : 0));
}

/* Programs use BSD's names for functions of their own, so they count only as the C library's. */
static const char *standard_name(const char *name)
{
    return text_equal(name, "index") ? "strchr" : text_equal(name, "rindex") ? "strrchr" : name;
}

uint8_t routine_called(const struct program *program, const struct insn *insn, bool writers_only)
{
    if (insn->flow == FLOW_NEXT || insn->flow == FLOW_BRANCH)
        return ROUTINE_NONE;
    /* A file's own function of such a name may be anything, and is checked from within. */
    const struct import *import = import_called(program, insn);
    const struct function *callee =
        import || !insn_is_direct_branch(insn) ? NULL : function_at(program, insn->target);
    if (import ? import->definition != 0
               : !callee || !doubt_has(&callee->unchecked, REASON_STRING_FUNCTION))
        return ROUTINE_NONE;
    const char *name = name_called(program, insn);
    if (name && (!import || import->is_from_library))
        name = standard_name(name);
    const struct known *function = name ? find_called(name) : NULL;
    return function && (function->writes || !writers_only) ? function->routine : ROUTINE_NONE;
}

/* glibc names the variants of a function like __strlen_avx2. */
void leave_string_functions_unchecked(struct program *program)
{
    EACH(const struct symbol, symbol, &program->image->symbols) {
        if (!program->is_static || symbol->type != STT_FUNC || !symbol_in_section(symbol))
            continue;
        const char *name = symbol->name;
        const struct known *found = NULL;
        if (text_starts(name, "__"))
            found = find(name + 2, strcspn(name + 2, "_."));
        else if (symbol->bind != STB_LOCAL || symbol->other || !symbol->file)
            found = find(name, strlen(name));
        struct function *function = function_at(program, symbol->value);
        if (found && !found->is_plain_c && function)
            doubt_raise_first(&function->unchecked, REASON_STRING_FUNCTION, NULL);
    }
}
