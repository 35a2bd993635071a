#include "analyze/known/libc.h"

#include "support/text.h"

/* Each of the names has a space on both sides. */
static bool is_listed(const char *name, const char *names)
{
    size_t length = name ? strlen(name) : 0;
    for (const char *at = names; length && (at = strstr(at + 1, name)) != NULL;)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

bool libc_never_returns(const char *name)
{
    return is_listed(name, " abort exit _exit _Exit quick_exit err errx longjmp _longjmp siglongjmp"
                           " __longjmp_chk pthread_exit __assert_fail __stack_chk_fail __cxa_throw"
                           " __cxa_rethrow _Unwind_Resume _ZSt9terminatev ") ||
           (name && text_starts(name, "_ZSt") && strstr(name, "__throw_"));
}
