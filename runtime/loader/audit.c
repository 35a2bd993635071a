/* What the loader calls. */
#include "runtime/loader/loader.h"

#define EXPORTED __attribute__((visibility("default")))

struct session session;
static bool is_serving;
static uint64_t page_size;

/* glibc passes a constructor the arguments of main(). */
__attribute__((constructor)) static void begin(int count, char **arguments, char **environment)
{
    (void)count;
    const struct start start = start_of(arguments, environment);
    page_size = auxiliary_value(&start, AT_PAGESZ);
    is_serving = resume_session(&start);
    /* A loader that is run as a command has no interpreter, and ldd runs nothing. */
    if (is_serving || !auxiliary_value(&start, AT_BASE) ||
        find_variable(&start, "LD_TRACE_LOADED_OBJECTS=") || !read_settings(&start))
        return;
    session.call_from_outside = call_iterator;
    const char *name = pointer_to(auxiliary_value(&start, AT_EXECFN)), *why = restart(&start);
    if (!session.traces_children)
        give_up(name, why);
    warn_about(name, why);
}

/* 0 has the loader drop this library. No function here differs between versions. */
EXPORTED unsigned la_version(unsigned version)
{
    return !is_serving ? 0 : version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* A cookie is its module's link map, since nothing here changes it. */
// NOLINTNEXTLINE(readability-non-const-parameter): <link.h> declares it.
EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    /* A name without a slash comes again with each folder that is searched. */
    if (flag == LA_SER_ORIG && !name[text_span(name, '/')])
        return (char *)name;
    return (char *)modules_substitute(name, pointer_to(*cookie), flag != LA_SER_ORIG);
}

// NOLINTNEXTLINE(readability-non-const-parameter): <link.h> declares it.
EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie)
{
    (void)space, (void)cookie;
    modules_opened(map);
    return 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): <link.h> declares it.
EXPORTED unsigned la_objclose(uintptr_t *cookie)
{
    modules_closed(pointer_to(*cookie));
    return 0;
}

/* The program is first consistent once it is relocated, before any constructor has run. */
// NOLINTNEXTLINE(readability-non-const-parameter): <link.h> declares it.
EXPORTED void la_activity(uintptr_t *cookie, unsigned flag)
{
    static bool has_started;
    const struct link_map *first = pointer_to(*cookie);
    if (flag != LA_ACT_CONSISTENT || has_started || *first->l_name)
        return;
    has_started = true;
    redirect_symbolizer(first, page_size);
}
