/* GNU ld and gold:  " .bss.table  0x4040  0x20 lib.a(x.o)", broken after a long name.
 * lld:              "  4040  4040  20  32   lib.a(x.o):(.bss.table)", in hexadecimal.
 * mold:             "  0x4040  32  32   lib.a(x.o):(.bss.table)", with a decimal size. */
#include "link/map.h"

#include <ctype.h>
#include <sys/stat.h>

#include "support/text.h"

enum {
    SECTION_INDENT = 9, /* After the column of alignments. */
};

static char *skip_spaces(char *at)
{
    return at + strspn(at, " ");
}

static bool take_number(char **at, int base, uint64_t *value)
{
    char *end;
    if (!isxdigit((unsigned char)**at))
        return false;
    *value = strtoull(*at, &end, base);
    *at = skip_spaces(end);
    return *end == ' ';
}

static bool read_gnu_numbers(char *at, struct placement *placement)
{
    if (!text_starts(at, "0x") || !take_number(&at, 16, &placement->address) ||
        !text_starts(at, "0x") || !take_number(&at, 16, &placement->size))
        return false;
    placement->file = at;
    return *at != '\0';
}

/* `name` carries a section's name over to the next line. */
static bool read_gnu_line(char *line, const char **name, struct placement *placement)
{
    placement->section = *name;
    *name = NULL;
    if (line[0] != ' ' || !line[1] || line[1] == '*')
        return false;
    if (line[1] == ' ')
        return placement->section && read_gnu_numbers(skip_spaces(line), placement);
    placement->section = ++line;
    char *numbers = strstr(line, " 0x");
    if (!numbers) {
        *name = line;
        return false;
    }
    line[strcspn(line, " ")] = '\0';
    return read_gnu_numbers(numbers + 1, placement);
}

static bool read_column_line(char *line, bool is_lld, struct placement *placement)
{
    uint64_t unused;
    char *at = skip_spaces(line);
    if (!take_number(&at, 16, &placement->address) || (is_lld && !take_number(&at, 16, &unused)) ||
        !take_number(&at, is_lld ? 16 : 10, &placement->size))
        return false;
    /* A symbol stands further in, and a demangled one can look like a section. */
    at += strspn(at, "0123456789");
    if (strspn(at, " ") != SECTION_INDENT)
        return false;
    at += SECTION_INDENT;
    char *separator = NULL;
    for (char *next = at; (next = strstr(next, ":(")) != NULL; next++)
        separator = next;
    if (!separator || !text_ends(separator, ")"))
        return false;
    separator[strlen(separator) - 1] = '\0';
    *separator = '\0';
    placement->file = at;
    placement->section = separator + 2;
    return true;
}

placement_vec map_read(struct context *ctx, char *text)
{
    placement_vec placements = {0};
    bool has_columns = text_starts(skip_spaces(text), "VMA ");
    bool is_lld = has_columns && text_starts(skip_spaces(skip_spaces(text) + 3), "LMA ");
    const char *name = NULL;
    for (char *line; (line = strsep(&text, "\n")) != NULL;) {
        struct placement placement;
        if (has_columns ? read_column_line(line, is_lld, &placement)
                        : read_gnu_line(line, &name, &placement))
            PUSH(ctx, &placements, placement);
    }
    return placements;
}

/* GNU ld puts the output's path for the first %, and takes a directory for a name. */
static const char *gnu_map_path(struct context *ctx, const char *given, const char *output)
{
    const char *mark = strchr(given, '%');
    struct stat status;
    if (mark)
        return context_format(ctx, "%.*s%s%s", (int)(mark - given), given, output,
                              mark[1] ? mark + 1 : ".map");
    if (!stat(given, &status) && S_ISDIR(status.st_mode))
        return context_format(ctx, "%s/%s.map", given, basename(output));
    return given;
}

/* The other linkers take the name as it stands, and any of them may be called ld. */
const char *map_path(struct context *ctx, const char *given, const char *output)
{
    const char *expanded = gnu_map_path(ctx, given, output);
    struct stat plain, gnu;
    if (stat(given, &plain) || !S_ISREG(plain.st_mode))
        return expanded;
    if (stat(expanded, &gnu))
        return given;
    bool is_gnu_newer = gnu.st_mtim.tv_sec != plain.st_mtim.tv_sec
                            ? gnu.st_mtim.tv_sec > plain.st_mtim.tv_sec
                            : gnu.st_mtim.tv_nsec > plain.st_mtim.tv_nsec;
    return is_gnu_newer ? expanded : given;
}
