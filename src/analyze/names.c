#include "analyze/names.h"

#include <ctype.h>
#include <fnmatch.h>

#include "support/bytes.h"
#include "support/text.h"

/* `@` starts the version of a copy-relocated object. */
static bool starts_suffix(const char *rest)
{
    return *rest == '@' ||
           (*rest == '.' && (isdigit((unsigned char)rest[1]) || text_starts(rest, ".lto_priv.") ||
                             text_starts(rest, ".llvm.") || text_starts(rest, ".__uniq.")));
}

static const char *without_suffix(struct context *ctx, const char *symbol)
{
    size_t length = *symbol != 0;
    while (symbol[length] && !starts_suffix(symbol + length))
        length++;
    return symbol[length] ? context_format(ctx, "%.*s", (int)length, symbol) : symbol;
}

const char *source_name(struct context *ctx, const char *symbol)
{
    return text_demangled(ctx, without_suffix(ctx, symbol));
}

/* A C++ name without what no source writes in it: a return type, parameters, ABI tags and the
 * anonymous namespace. */
static const char *bare_name(struct context *ctx, const char *mangled)
{
    static const char anonymous[] = "(anonymous namespace)::";
    struct buffer bare = {.ctx = ctx};
    for (const char *at = text_demangled_briefly(ctx, mangled); *at;) {
        if (text_starts(at, anonymous))
            at += strlen(anonymous);
        else if (text_starts(at, "[abi:") && strchr(at, ']'))
            at = strchr(at, ']') + 1;
        else
            buffer_append(&bare, at++, 1);
    }
    return buffer_text(&bare);
}

static const char *without_template_arguments(struct context *ctx, const char *name)
{
    static const char keyword[] = "operator";
    struct buffer out = {.ctx = ctx};
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        if (!depth && (at == name || at[-1] == ':') && text_starts(at, keyword)) {
            /* As in operator<< and operator->, where they are no brackets. */
            size_t length = strlen(keyword) + strspn(at + strlen(keyword), "<=>-");
            buffer_append(&out, at, length);
            at += length - 1 + text_starts(at + length, " <");
        } else if (*at == '<') {
            depth++;
        } else if (depth) {
            depth -= *at == '>';
        } else {
            buffer_append(&out, at, 1);
        }
    }
    return buffer_text(&out);
}

/* clang calls a C function's static FUNCTION.NAME. What compilers make up for a function or a
 * global has that form too. */
static const char *static_in_c(const char *name)
{
    static const char *const made_up[] = {"__odr_asan.", "__func__.", "__FUNCTION__.",
                                          "__PRETTY_FUNCTION__."};
    const char *dot = strchr(name, '.');
    for (size_t i = 0; i < COUNT_OF(made_up); i++)
        if (text_starts(name, made_up[i]))
            return name;
    return dot && dot > name && dot[1] && !strchr(dot + 1, '.') ? dot + 1 : name;
}

static void add_spelling(struct context *ctx, string_vec *names, const char *name)
{
    if (!names->count || !text_equal(*LAST(names), name))
        PUSH(ctx, names, name);
}

void name_spellings(struct context *ctx, const char *symbol, string_vec *names)
{
    const char *stem = without_suffix(ctx, symbol), *name = text_demangled(ctx, stem);
    add_spelling(ctx, names, symbol);
    add_spelling(ctx, names, name);
    if (name != stem && text_starts(stem, "_Z")) {
        add_spelling(ctx, names, bare_name(ctx, stem));
        add_spelling(ctx, names, without_template_arguments(ctx, *LAST(names)));
    }
}

bool name_matches(struct context *ctx, const char *glob, const char *symbol)
{
    string_vec names = {0};
    name_spellings(ctx, symbol, &names);
    EACH(const char *const, name, &names)
        if (fnmatch(glob, *name, 0) == 0)
            return true;
    return false;
}

/* By a static's name within its function. In C++, _ZZ opens the name of such a thing. */
static bool local_name_matches(struct context *ctx, const char *glob, const char *symbol)
{
    const char *stem = without_suffix(ctx, symbol);
    const char *scope = text_starts(stem, "_ZZ") ? strrchr(bare_name(ctx, stem), ':') : NULL;
    return fnmatch(glob, scope ? scope + 1 : static_in_c(stem), 0) == 0;
}

typedef bool matcher(struct context *ctx, const char *glob, const char *symbol);

static index_vec find_matching(const struct program *program, const char *glob, matcher *is_match)
{
    struct context *scratch = context_child(program->ctx);
    bool *matches = NEW(scratch, bool, program->objects->count);
    EACH(const struct symbol, symbol, &program->image->symbols) {
        const struct object *object =
            symbol->size ? object_at(program->objects, symbol->value) : NULL;
        if (object && !object->is_literal && object->section == symbol->section &&
            symbol->type != STT_TLS && is_match(scratch, glob, symbol->name))
            matches[object - program->objects->at] = true;
    }
    index_vec found = {0};
    for (uint32_t i = 0; i < program->objects->count; i++)
        if (matches[i])
            PUSH(program->ctx, &found, i);
    context_free(scratch);
    return found;
}

const char *source_file(const struct program *program, uint32_t file)
{
    return file ? program->image->symbols.at[file].name : NULL;
}

index_vec objects_matching(const struct program *program, const char *glob)
{
    index_vec found = find_matching(program, glob, name_matches);
    return found.count ? found : find_matching(program, glob, local_name_matches);
}
