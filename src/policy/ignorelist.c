/* The format is described in clang's SanitizerSpecialCaseList.rst. */
#include "policy/ignorelist.h"

#include <ctype.h>
#include <fnmatch.h>

#include "support/bytes.h"
#include "support/text.h"
#include "support/text_file.h"

enum {
    MOST_ALTERNATIVES = 1024, /* Of one glob; LLVM's limit too. */
    LONGEST_LINE = 1 << 13,
};

struct parser {
    struct context *ctx;
    struct ignorelist *list;
    const char *place;
    bool uses_regexes;
    bool applies; /* The latest heading takes in ASan. */
};

static int malformed(const struct parser *parser, const char *trouble)
{
    return fail(parser->ctx, ERR_MALFORMED, "%s: %s", parser->place, trouble);
}

/* The first of `stops` that is neither escaped nor in a character class; NULL for a bad glob. */
static const char *scan_glob(const char *at, const char *stops)
{
    for (; *at && !strchr(stops, *at); at++) {
        if (*at == '\\')
            at = at[1] ? at + 1 : NULL;
        else if (*at == '[')
            at = at[1] ? strchr(at + 2, ']') : NULL;
        if (!at)
            return NULL;
    }
    return at;
}

/* Replaces each glob by one for each of the alternatives, which end at a comma or the brace. */
static int add_alternatives(const struct parser *parser, const char **at, string_vec *globs)
{
    string_vec longer = {0};
    while (**at != '}') {
        const char *start = *at + 1;
        *at = scan_glob(start, "{,}");
        if (!*at || !**at || **at == '{')
            return malformed(parser, "braces must be closed, and may not nest; write {a,b}");
        if (longer.count + globs->count > MOST_ALTERNATIVES)
            return fail(parser->ctx, ERR_LIMIT, "%s: more than %d alternatives; use several lines",
                        parser->place, MOST_ALTERNATIVES);
        EACH(const char *, glob, globs)
            PUSH(parser->ctx, &longer,
                 context_format(parser->ctx, "%s%.*s", *glob, (int)(*at - start), start));
    }
    *globs = longer;
    ++*at;
    return 0;
}

static int read_glob(const struct parser *parser, const char *at, string_vec *globs)
{
    PUSH(parser->ctx, globs, "");
    while (*at) {
        const char *brace = scan_glob(at, "{");
        if (!brace)
            return malformed(parser, "a [ is not closed, or a \\ ends the pattern; escape it");
        EACH(const char *, glob, globs)
            *glob = context_format(parser->ctx, "%s%.*s", *glob, (int)(brace - at), at);
        at = brace;
        if (*at)
            TRY(add_alternatives(parser, &at, globs));
    }
    return 0;
}

static void free_regex(void *regex)
{
    regfree(regex);
}

/* By PCRE2, which has limits: glibc takes exponential time and memory to compile some patterns. */
static int read_regex(const struct parser *parser, const char *text, regex_t **regex)
{
    struct buffer whole = {.ctx = parser->ctx};
    buffer_printf(&whole, "(*LIMIT_MATCH=1000000)^(");
    for (; *text; text++)
        buffer_printf(&whole, "%s%c", *text == '*' ? "." : "", *text);
    buffer_printf(&whole, ")$");
    *regex = NEW(parser->ctx, regex_t, 1);
    if (regcomp(*regex, buffer_text(&whole), REG_EXTENDED | REG_NOSUB))
        return malformed(parser, "not a regular expression; escape its special characters");
    context_defer(parser->ctx, free_regex, *regex);
    return 0;
}

static int read_pattern(const struct parser *parser, const char *text, struct pattern *pattern)
{
    if (!*text)
        return malformed(parser, "the pattern is empty; write * to match everything");
    return parser->uses_regexes ? read_regex(parser, text, &pattern->regex)
                                : read_glob(parser, text, &pattern->globs);
}

static bool matches(const struct pattern *pattern, const char *name)
{
    EACH(const char *const, glob, &pattern->globs)
        if (fnmatch(*glob, name, 0) == 0)
            return true;
    return pattern->regex && regexec(pattern->regex, name, 0, NULL, 0) == 0;
}

static int read_heading(struct parser *parser, char *line)
{
    if (!text_ends(line, "]"))
        return malformed(parser, "the heading is not closed; write [address]");
    line[strlen(line) - 1] = '\0';
    line++;
    parser->applies = false;
    /* Lists from before clang 18 have [address|memory], and no mark of their version. */
    for (char *name; (name = strsep(&line, parser->uses_regexes ? "" : "|")) != NULL;) {
        struct pattern pattern = {0};
        TRY(read_pattern(parser, name, &pattern));
        parser->applies |= matches(&pattern, "address");
    }
    return 0;
}

static int read_entry(struct parser *parser, char *line)
{
    static const char *const prefixes[ENTITY_COUNT] = {"global", "fun", "src", "mainfile",
                                                       "section"};
    const char *prefix = strsep(&line, ":");
    if (!line)
        return malformed(parser, "not an entry; write KIND:PATTERN, such as global:table");
    struct ignore_entry entry = {.place = parser->place};
    TRY(read_pattern(parser, strsep(&line, "="), &entry.pattern));
    entry.is_exception = line && text_equal(line, "sanitize");
    /* Other categories, such as ASan's =init, concern checks that postsan does not make. */
    if (!parser->applies || (line && *line && !entry.is_exception))
        return 0;
    for (enum entity entity = 0; entity < ENTITY_COUNT; entity++) {
        if (text_equal(prefix, prefixes[entity])) {
            PUSH(parser->ctx, &parser->list->entries[entity], entry);
            return 0;
        }
    }
    context_warn(parser->ctx,
                 "%s: '%s:' has no effect; postsan reads global:, fun:, src:, mainfile: and "
                 "section:",
                 parser->place, prefix);
    return 0;
}

static char *trimmed(char *line)
{
    for (size_t end = strlen(line); end && isspace((unsigned char)line[end - 1]);)
        line[--end] = '\0';
    return line + strspn(line, " \t");
}

int ignorelist_read(struct context *ctx, const char *path, struct ignorelist *list)
{
    struct parser parser = {ctx, list, .applies = true};
    char *text;
    TRY(text_file_read(ctx, path, &text));
    bool is_first = true;
    for (size_t number = 1; text; number++) {
        char *line = trimmed(strsep(&text, "\n"));
        parser.uses_regexes |= is_first && text_equal(line, "#!special-case-list-v1");
        is_first &= !*line;
        if (!*line || *line == '#')
            continue;
        parser.place = context_format(ctx, "%s:%zu", path, number);
        if (strlen(line) > LONGEST_LINE)
            return fail(ctx, ERR_LIMIT, "%s: longer than %d bytes; use several lines", parser.place,
                        LONGEST_LINE);
        TRY(*line == '[' ? read_heading(&parser, line) : read_entry(&parser, line));
    }
    return 0;
}

const struct ignore_entry *ignorelist_find(const struct ignorelist *list, enum entity entity,
                                           const string_vec *names)
{
    for (size_t i = list->entries[entity].count; i--;) {
        const struct ignore_entry *entry = &list->entries[entity].at[i];
        EACH(const char *const, name, names)
            if (matches(&entry->pattern, *name))
                return entry->is_exception ? NULL : entry;
    }
    return NULL;
}
