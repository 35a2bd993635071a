#include "link/options.h"

#include "link/words.h"
#include "support/text.h"

static const char retain[] = "retain-symbols-file";
static const char *const valued[] = {"o", "output", "Map",   "icf",    "plugin-opt", "oformat",
                                     "z", "mllvm",  "rpath", "soname", retain};

static bool read_value(struct linker_options *options, const char *name, const char *value)
{
    if (MATCHES(name, "o", "output"))
        options->output = value;
    else if (text_equal(name, "Map"))
        options->map = value;
    else if (text_equal(name, "icf"))
        options->folds = !text_equal(value, "none");
    else if (text_equal(name, "z") && MATCHES(value, "sectionheader", "nosectionheader"))
        options->omits_section_headers = *value == 'n';
    else if (text_equal(name, "oformat"))
        options->makes_no_image |= !text_starts(value, "elf");
    else if (name == retain)
        options->strips.retained = value;
    return name == retain;
}

static bool read_strip_flag(struct stripping *strips, const char *option)
{
    if (MATCHES(option, "s", "strip-all"))
        strips->all = true;
    else if (MATCHES(option, "S", "strip-debug"))
        strips->debug = true;
    else if (MATCHES(option, "x", "discard-all"))
        strips->locals = true;
    else
        return false;
    return true;
}

bool linker_options_read(struct linker_options *options, const char *word)
{
    const char *awaiting = options->awaiting;
    options->awaiting = NULL;
    if (awaiting)
        return read_value(options, awaiting, word);
    if (*word != '-')
        return false;
    /* Linkers take a long option with one dash or two. */
    const char *option = word + 1 + (word[1] == '-');
    for (size_t i = 0; i < COUNT_OF(valued); i++) {
        if (text_equal(option, valued[i])) {
            options->awaiting = valued[i];
            return valued[i] == retain;
        }
        if (text_starts(option, valued[i]) && option[strlen(valued[i])] == '=')
            return read_value(options, valued[i], option + strlen(valued[i]) + 1);
    }
    if (word[1] == 'z')
        return read_value(options, "z", word + 2);
    if (word[1] == 'o' &&
        !MATCHES(option, "omagic", "orphan-*", "opt-*", "out-implib*", "output*", "optimize-*"))
        return read_value(options, "o", word + 2);
    options->makes_no_image |=
        MATCHES(option, "r", "i", "Ur", "relocatable", "version", "help", "target-help");
    options->prints_map |= MATCHES(option, "M", "print-map", "cref");
    options->has_script |= MATCHES(option, "T*", "script", "script=*");
    options->emits_relocs |= MATCHES(option, "q", "emit-relocs");
    if (MATCHES(option, "gc-sections", "no-gc-sections"))
        options->collects = *option == 'g';
    return read_strip_flag(&options->strips, option);
}
