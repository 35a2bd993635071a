/* The vectors that a program starts with. The second loader gets two variables of ours, and an
 * auxiliary entry that leads to the session. All three are gone before the program's code runs. */
#include "runtime/loader/loader.h"

#define TUNABLES_VARIABLE "GLIBC_TUNABLES="
#define SPARE_TLS "glibc.rtld.optional_static_tls="

enum {
    AT_SESSION = 0x706f7374,
    DEFAULT_SPARE_TLS = 512,
    OUR_VARIABLES = 2,
    STACK_ALIGNMENT = 16,
};

static size_t count_words(char *const *words)
{
    size_t count = 0;
    while (words[count])
        count++;
    return count;
}

struct start start_of(char **arguments, char **environment)
{
    return (struct start){arguments, environment,
                          (Elf64_auxv_t *)(environment + count_words(environment) + 1)};
}

uint64_t auxiliary_value(const struct start *start, uint64_t type)
{
    const Elf64_auxv_t *entry = start->auxiliary;
    while (entry->a_type != AT_NULL && entry->a_type != type)
        entry++;
    return entry->a_type == type ? entry->a_un.a_val : 0;
}

char *find_variable(const struct start *start, const char *prefix)
{
    char *found = NULL;
    for (char **variable = start->environment; *variable; variable++)
        if (text_after(*variable, prefix))
            found = *variable;
    return found;
}

/* All is copied, since a program may write its title over the environment. */
bool read_settings(const struct start *start)
{
    const char *variable = find_variable(start, SETTINGS_VARIABLE);
    if (!variable)
        return false;
    const char *settings = text_after(variable, SETTINGS_VARIABLE);
    session.settings = text_copy(settings, text_span(settings, 0));
    for (size_t variables = 0; *settings; settings += *settings == '\n') {
        size_t length = text_span(settings, '\n');
        const char *line = text_copy(settings, length);
        if (text_after(line, KEY_AUDIT))
            session.audit = text_after(line, KEY_AUDIT);
        else if (text_after(line, KEY_HELPER))
            session.helper = text_after(line, KEY_HELPER);
        else if (text_after(line, KEY_ENVIRONMENT) && variables < MOST_HELPER_VARIABLES)
            session.helper_environment[variables++] = text_after(line, KEY_ENVIRONMENT);
        session.traces_children |= text_after(line, KEY_TRACE) != NULL;
        settings += length;
    }
    return session.audit && session.helper;
}

/* With an audit library, the loader sizes static thread-local storage before it has seen any of the
 * program's libraries. Theirs must fit in the spare part, on top of what the user asks for. */
static uint64_t spare_tls(const struct start *start)
{
    uint64_t asked = DEFAULT_SPARE_TLS;
    for (const char *at = find_variable(start, TUNABLES_VARIABLE); at && *at; at++) {
        const char *value = text_after(at, SPARE_TLS);
        const char *hexadecimal = value ? text_after(value, "0x") : NULL;
        if (value)
            asked = hexadecimal ? text_number(&hexadecimal, 16) : text_number(&value, 10);
    }
    return asked + session.tls_size;
}

/* `postsan run` puts its variables last, so /proc/self/environ keeps all the others when these are
 * wiped. */
static void drop_our_variables(const struct start *start)
{
    char *const ours[] = {
        find_variable(start, PLAN_VARIABLE),
        session.traces_children ? NULL : find_variable(start, SETTINGS_VARIABLE),
        session.traces_children ? NULL : find_variable(start, AUDIT_VARIABLE),
    };
    char **kept = start->environment;
    for (char **variable = start->environment; *variable; variable++)
        if (*variable == ours[0] || *variable == ours[1] || *variable == ours[2])
            memset(*variable, 0, text_span(*variable, 0));
        else
            *kept++ = *variable;
    *kept = NULL;
}

static uint64_t *append_words(uint64_t *to, char *const *words)
{
    while (*words)
        *to++ = (uintptr_t)*words++;
    return to;
}

_Noreturn void enter_loader(const struct start *start, uintptr_t entry, const Elf64_auxv_t *changes,
                            size_t change_count)
{
    static char audit[PATH_MAX], tunables[sizeof TUNABLES_VARIABLE SPARE_TLS "0x0123456789abcdef"];
    struct text text = TEXT_IN(audit);
    text_add(&text, AUDIT_VARIABLE);
    text_add(&text, session.traces_children ? "" : session.audit); /* Or it is there already. */
    text = TEXT_IN(tunables);
    text_add(&text, TUNABLES_VARIABLE SPARE_TLS "0x");
    text_add_hexadecimal(&text, spare_tls(start));

    const Elf64_auxv_t *last = start->auxiliary;
    while (last->a_type != AT_NULL)
        last++;
    size_t size = (uintptr_t)(last + 2) - (uintptr_t)(start->arguments - 1) +
                  OUR_VARIABLES * sizeof(uint64_t);
    uintptr_t room = (uintptr_t)__builtin_alloca(size + STACK_ALIGNMENT);
    uint64_t *stack = pointer_to(room + -room % STACK_ALIGNMENT), *word = stack;
    drop_our_variables(start);
    *word++ = count_words(start->arguments);
    word = append_words(word, start->arguments);
    *word++ = 0;
    word = append_words(word, start->environment);
    word = append_words(word, (char * [OUR_VARIABLES + 1]){audit, tunables, NULL});
    *word++ = 0;
    *word++ = AT_SESSION;
    *word++ = (uintptr_t)&session;
    for (const Elf64_auxv_t *old = start->auxiliary; old <= last; old++) {
        const Elf64_auxv_t *new = old;
        for (size_t i = 0; i < change_count; i++)
            new = changes[i].a_type == old->a_type ? &changes[i] : new;
        *word++ = new->a_type;
        *word++ = new->a_un.a_val;
    }
    system_enter(stack, entry);
}

/* Some programs find the auxiliary vector by walking past the environment, so the two words that
 * fall free become an entry of it. */
bool resume_session(const struct start *start)
{
    Elf64_auxv_t *first = start->auxiliary;
    if (first->a_type != AT_SESSION)
        return false;
    session = *(const struct session *)pointer_to(first->a_un.a_val);
    first[0] = first[-1] = (Elf64_auxv_t){AT_IGNORE, {0}};
    ((char **)first)[-OUR_VARIABLES - 1] = NULL;
    return true;
}
