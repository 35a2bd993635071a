/* The format is described in clang's SanitizerSpecialCaseList.rst. Patterns were regular
 * expressions before clang 18 and are globs since, and few lists say which they hold. */
#include "policy/ignorelist.h"

#include <ctype.h>
#include <fnmatch.h>

#include "support/bytes.h"
#include "support/text.h"
#include "support/text_file.h"

enum {
    MOST_ALTERNATIVES = 1024, /* Of one glob; LLVM's limit too. */
    LONGEST_LINE = 1 << 13,
    MOST_WARNINGS = 10, /* Of entries that match nothing. */
};

enum syntax {
    SYNTAX_UNMARKED,
    SYNTAX_REGEX,
    SYNTAX_GLOB,
};

struct parser {
    struct context *ctx;
    struct ignorelist *list;
    const char *place;
    enum syntax syntax;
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
static regex_t *compile_regex(struct context *ctx, const char *text)
{
    struct buffer whole = {.ctx = ctx};
    buffer_printf(&whole, "(*LIMIT_MATCH=1000000)^(");
    for (; *text; text++)
        buffer_printf(&whole, "%s%c", *text == '*' ? "." : "", *text);
    buffer_printf(&whole, ")$");
    regex_t *regex = NEW(ctx, regex_t, 1);
    if (regcomp(regex, buffer_text(&whole), REG_EXTENDED | REG_NOSUB))
        return NULL;
    context_defer(ctx, free_regex, regex);
    return regex;
}

/* Whether it has what no author of a glob would write. `main.*` and `table.*` are fair globs for a
 * function's statics and for files, so after a word .* counts only if names have no dots. */
static bool is_surely_regex(const char *text, bool names_have_dots)
{
    static const char *const signs[] = {"|", ".+", "]+", ")+", ")?", "]{"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(text, signs[i]))
            return true;
    for (const char *at = text; (at = strstr(at, ".*")) != NULL; at++)
        if (at == text || (names_have_dots ? strchr("_/:-)", at[-1]) != NULL : at[-1] != '*'))
            return true;
    return strchr("^(", *text) || text_ends(text, "$");
}

static int read_pattern(const struct parser *parser, const char *text, bool names_have_dots,
                        struct pattern *pattern)
{
    if (!*text)
        return malformed(parser, "the pattern is empty; write * to match everything");
    if (parser->syntax == SYNTAX_REGEX) {
        pattern->regex = compile_regex(parser->ctx, text);
        return pattern->regex
                   ? 0
                   : malformed(parser, "not a regular expression; escape its special characters");
    }
    /* As a regular expression, *operator|* would match every name. */
    if (parser->syntax == SYNTAX_UNMARKED && strpbrk(text, ".|+?(){^$") &&
        !strstr(text, "operator|"))
        pattern->regex = compile_regex(parser->ctx, text);
    pattern->is_ambiguous = pattern->regex && !is_surely_regex(text, names_have_dots);
    /* Either way it is a glob as well, since a C++ name may have any of those signs. */
    return read_glob(parser, text, &pattern->globs);
}

static bool regex_matches(const struct pattern *pattern, const char *name)
{
    return pattern->regex && regexec(pattern->regex, name, 0, NULL, 0) == 0;
}

static bool matches(const struct pattern *pattern, const char *name)
{
    EACH(const char *const, glob, &pattern->globs)
        if (fnmatch(*glob, name, 0) == 0)
            return true;
    return !pattern->is_ambiguous && regex_matches(pattern, name);
}

/* clang tries a heading on the name of each sanitizer, and of each group of them. */
static int try_heading(struct parser *parser, const char *text)
{
    struct pattern pattern = {0};
    TRY(read_pattern(parser, text, false, &pattern));
    pattern.is_ambiguous = false;
    parser->applies |= matches(&pattern, "address") || matches(&pattern, "all");
    return 0;
}

static int read_heading(struct parser *parser, char *line)
{
    if (!text_ends(line, "]"))
        return malformed(parser, "the heading is not closed; write [address]");
    line[strlen(line) - 1] = '\0';
    const char *heading = ++line;
    parser->applies = false;
    TRY(try_heading(parser, heading));
    if (!parser->applies && !fnmatch("@(ad*|asan)", heading, FNM_EXTMATCH | FNM_CASEFOLD))
        context_warn(parser->ctx, "%s: [%s] has no effect; write [address]", parser->place,
                     heading);
    return 0;
}

static int read_entry(struct parser *parser, char *line)
{
    static const char *const prefixes[ENTITY_COUNT] = {"global", "fun", "src", "mainfile",
                                                       "section"};
    const char *prefix = strsep(&line, ":");
    if (!line)
        return malformed(parser, "not an entry; write KIND:PATTERN, such as global:table");
    const char *pattern = strsep(&line, "=");
    struct ignore_entry entry = {.text = context_format(parser->ctx, "%s:%s", prefix, pattern),
                                 .place = parser->place};
    TRY(read_pattern(parser, pattern, !text_equal(prefix, "fun"), &entry.pattern));
    entry.is_exception = line && text_equal(line, "sanitize");
    /* ASan's =init concerns a check that postsan does not make. */
    if (!parser->applies || (line && text_equal(line, "init")))
        return 0;
    if (line && *line && !entry.is_exception) {
        context_warn(parser->ctx, "%s: '=%s' has no effect; postsan reads only =sanitize",
                     parser->place, line);
        return 0;
    }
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
        if (is_first && text_starts(line, "#!special-case-list-v"))
            parser.syntax = text_ends(line, "-v1") ? SYNTAX_REGEX : SYNTAX_GLOB;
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

struct ignore_search ignorelist_begin(struct context *ctx, const struct ignorelist *list)
{
    struct ignore_search search = {ctx, .list = list};
    for (enum entity entity = 0; entity < ENTITY_COUNT; entity++)
        search.uses[entity] = NEW(ctx, struct ignore_use, list->entries[entity].count);
    return search;
}

static bool try_entry(struct context *ctx, const struct pattern *pattern, const string_vec *names,
                      struct ignore_use *use)
{
    EACH(const char *const, name, names)
        if (matches(pattern, *name))
            return use->has_matched = true;
    EACH(const char *const, name, names)
        if (pattern->is_ambiguous && !use->regex_match && regex_matches(pattern, *name))
            use->regex_match = context_format(ctx, "%s", *name);
    return false;
}

const struct ignore_entry *ignorelist_find(const struct ignore_search *search, enum entity entity,
                                           const string_vec *names)
{
    const struct ignore_entry *last = NULL;
    for (size_t i = search->list->entries[entity].count; i--;) {
        const struct ignore_entry *entry = &search->list->entries[entity].at[i];
        struct ignore_use *use = &search->uses[entity][i];
        /* An entry that is overruled still matches something. */
        if (!(last && use->has_matched) && try_entry(search->ctx, &entry->pattern, names, use))
            last = last ? last : entry;
    }
    return last && !last->is_exception ? last : NULL;
}

void ignorelist_finish(const struct ignore_search *search, const char *path)
{
    const struct ignorelist *list = search->list;
    size_t unmatched = 0;
    for (enum entity entity = 0; entity < ENTITY_COUNT; entity++) {
        for (size_t i = 0; i < list->entries[entity].count; i++) {
            const struct ignore_entry *entry = &list->entries[entity].at[i];
            const struct ignore_use *use = &search->uses[entity][i];
            if (use->regex_match)
                context_warn(search->ctx,
                             "%s: '%s' is read as a glob, and misses '%s', which clang before 18 "
                             "matches; start the list with #!special-case-list-v1 for regular "
                             "expressions, or -v2 for globs",
                             entry->place, entry->text, use->regex_match);
            else if (!use->has_matched && !list->serves_many_files && ++unmatched <= MOST_WARNINGS)
                context_warn(search->ctx, "%s: '%s' matches nothing in %s", entry->place,
                             entry->text, path);
        }
    }
    if (unmatched > MOST_WARNINGS)
        context_warn(search->ctx, "%s: nothing matches %zu more of the ignore list's entries", path,
                     unmatched - MOST_WARNINGS);
}
