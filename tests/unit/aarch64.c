/* The A64 decoder against GNU objdump.
 *
 *   aarch64 COUNT    writes that many random instruction words
 *   aarch64          compares the decoder with the listing on stdin, from objdump -M no-aliases
 *
 * The decoder may accept a word that objdump does not know, as such a word traps or is newer than
 * objdump. It may also take more registers for read or changed than are, but never fewer. */
#include "arch/aarch64/aarch64.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/unit.h"

enum {
    MOST_OPERANDS = 8
};

/* One line of the listing. */
struct listed {
    uint64_t address;
    uint32_t word;
    const char *mnemonic;
    const char *operands[MOST_OPERANDS]; /* "" past the last. */
    size_t count;
    size_t memory; /* The operand in brackets, or `count`. */
};

/* `pattern` is a glob in which @(a|b) is either, and ?(a|b) is either or nothing. */
static bool matches(const char *text, const char *pattern)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static bool is(const struct listed *listed, const char *pattern)
{
    return matches(listed->mnemonic, pattern);
}

/* Splits at the commas that stand outside brackets and braces. */
static void split_operands(char *text, struct listed *listed)
{
    for (size_t i = 0; i < MOST_OPERANDS; i++)
        listed->operands[i] = "";
    while (*text) {
        CHECK(listed->count < MOST_OPERANDS - 1);
        listed->operands[listed->count++] = text;
        for (int depth = 0; *text && (depth || *text != ','); text++)
            depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        if (*text)
            *text++ = '\0';
        text += strspn(text, " ");
    }
    while (listed->memory < listed->count && listed->operands[listed->memory][0] != '[')
        listed->memory++;
}

/* Reads "ADDRESS:\tWORD \tMNEMONIC\tOPERANDS <SYMBOL> // COMMENT". */
static bool parse(char *line, struct listed *listed)
{
    char *rest = NULL;
    *listed = (struct listed){.address = strtoull(line, &rest, 16)};
    if (strncmp(rest, ":\t", 2) != 0)
        return false;
    listed->word = (uint32_t)strtoul(rest + 2, &rest, 16);
    rest += strspn(rest, " \t");
    char *comment = strstr(rest, "//");
    char *end = rest + MIN(strcspn(rest, "<;\n"), comment ? (size_t)(comment - rest) : SIZE_MAX);
    while (end > rest && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    listed->mnemonic = strsep(&rest, "\t");
    split_operands(rest ? rest : end, listed);
    return true;
}

/* The general register that `text` starts with; the zero register is none. */
static uint8_t register_at(const char *text)
{
    if (!strncmp(text, "sp", 2) || !strncmp(text, "wsp", 3))
        return isalpha((unsigned char)text[text[0] == 'w' ? 3 : 2]) ? NO_REGISTER : A64_SP;
    if ((text[0] != 'x' && text[0] != 'w') || !isdigit((unsigned char)text[1]))
        return NO_REGISTER;
    return (uint8_t)strtoul(text + 1, NULL, 10);
}

static regset registers_in(const char *operand)
{
    regset set = 0;
    for (const char *at = operand; *at; at++)
        if (at == operand || at[-1] == '[' || at[-1] == ' ')
            set |= register_bit(register_at(at));
    return set;
}

static enum flow expected_flow(const struct listed *listed)
{
    if (is(listed, "@(b|b?(c).@(al|nv))"))
        return FLOW_JUMP;
    if (is(listed, "@(b?(c).*|[ct]b?(n)z)"))
        return FLOW_BRANCH;
    if (is(listed, "bl"))
        return FLOW_CALL;
    if (is(listed, "blr?(a[ab]?(z))"))
        return FLOW_CALL_INDIRECT;
    if (is(listed, "reta[ab]") || (is(listed, "ret") && matches(listed->operands[0], "?(x30)")))
        return FLOW_RETURN;
    if (is(listed, "@(ret|br?(a[ab]?(z)))"))
        return FLOW_JUMP_INDIRECT;
    if (is(listed, "@(udf|eret*|drps)") ||
        (is(listed, "brk") && matches(listed->operands[0], "#0x@(1|3e8)")))
        return FLOW_STOP;
    return FLOW_NEXT;
}

#define ATOMIC "@(ld@(add|clr|eor|set|[su]max|[su]min)|swp)*"
#define EXCLUSIVE_STORE "st?(l)x[rp]*"
#define PAIR "@(@(ld|st)?(n|x|ax|lx)p?(sw)|casp*)"

/* The operands that receive a result, as a set of their positions. */
static unsigned result_operands(const struct listed *listed)
{
    if (is(listed, ATOMIC))
        return 2;
    if (is(listed, "@(" EXCLUSIVE_STORE "|st64bv*)"))
        return 1;
    if (is(listed, "@(st*|ccm[np]|rmif|setf*|cterm*|wf[ei]t)") ||
        expected_flow(listed) != FLOW_NEXT)
        return 0;
    return is(listed, PAIR) ? 3 : 1;
}

static bool is_post_indexed(const struct listed *listed)
{
    return listed->memory + 1 < listed->count;
}

static regset implicitly_written(const struct listed *listed)
{
    const char *first = listed->operands[0];
    if (is(listed, "bl?(r*)") || (is(listed, "hint") && matches(first, "#0x@(7|1[89a-f])")))
        return register_bit(A64_LR);
    if (is(listed, "hint") && matches(first, "#0x[8ace]"))
        return register_bit(17);
    if (is(listed, "ld64b")) /* It names the first of eight. */
        return (regset)0xff << register_at(first) % REGISTER_COUNT & ~register_bit(A64_SP);
    return 0;
}

/* Each of these returns what the decoder got wrong, or NULL. */
static const char *compare_registers(const struct listed *listed, const struct insn *insn)
{
    unsigned results = result_operands(listed);
    regset written = implicitly_written(listed), read = 0, stepped = 0;
    for (size_t i = 0; i < listed->count; i++) {
        const char *operand = listed->operands[i];
        if (strchr(operand, '!') || (i == listed->memory && is_post_indexed(listed)))
            stepped |= register_bit(register_at(operand + (operand[0] == '[')));
        if (results >> i & 1 && register_at(operand) != NO_REGISTER)
            written |= registers_in(operand);
        else
            read |= registers_in(operand);
    }
    if (is(listed, "@(movk|bfm|cas*|pac[id]*|aut[id]*|xpac[id]|?([su]q)@(inc|dec)[bhwdp])"))
        read |= written;

    if ((written | stepped) & ~insn->changes)
        return "misses a written register";
    if (insn->kills & ~written)
        return "kills a register that is not written";
    return read & ~insn->reads ? "misses a register that is read" : NULL;
}

static unsigned width_of(char letter)
{
    static const char letters[] = "bhsdq";
    const char *found = strchr(letters, letter == 'w' ? 's' : letter == 'x' ? 'd' : letter);
    CHECK(found && letter);
    return 1U << (found - letters);
}

/* For "{v1.4s, v2.4s}", "{v1.8b-v4.8b}" or "{v1.h, v2.h}[3]". */
static unsigned structure_size(const struct listed *listed)
{
    const char *list = listed->operands[0], *last = strrchr(list, 'v');
    unsigned long count = (strtoul(last + 1, NULL, 10) - strtoul(list + 2, NULL, 10)) % 32 + 1;
    char *element = NULL;
    unsigned long lanes = strtoul(strchr(list, '.') + 1, &element, 10);
    return (unsigned)(count * width_of(*element) * (lanes && !is(listed, "ld?r") ? lanes : 1));
}

static unsigned expected_size(const struct listed *listed)
{
    if (is(listed, "@(ld|st)[1-4]?(r)"))
        return structure_size(listed);
    unsigned size = is(listed, "*b")   ? 1
                    : is(listed, "*h") ? 2
                    : is(listed, "*sw")
                        ? 4
                        : width_of(listed->operands[is(listed, EXCLUSIVE_STORE)][0]);
    return is(listed, PAIR) ? 2 * size : size;
}

/* An exclusive load counts as a write too, since its check stands for that of its store. */
static enum access expected_access(const struct listed *listed)
{
    if (is(listed, "@(" ATOMIC "|cas*|ld?(a)x[rp]*)"))
        return ACCESS_READ | ACCESS_WRITE;
    return is(listed, "ld*") ? ACCESS_READ : ACCESS_WRITE;
}

static const char *compare_address(const struct listed *listed, const struct insn *insn)
{
    const char *memory = listed->operands[listed->memory], *comma = strchr(memory, ',');
    const char *after = listed->operands[listed->memory + 1], *number = strchr(memory, '#');
    long value = number ? strtol(number + 1, NULL, 0) : 0;
    bool is_indexed = comma && comma[2] != '#';
    if (insn->base != register_at(memory + 1))
        return "base";
    if (insn->index != (is_indexed ? register_at(comma + 2) : NO_REGISTER))
        return "index";
    if (is_indexed && insn->index != NO_REGISTER &&
        (insn->scale != 1 << value || !(insn->traits & TRAIT_NARROW_INDEX) != (comma[2] == 'x')))
        return "scale or extension";
    if (insn->displacement != (is_indexed ? 0 : value))
        return "displacement";
    long step = strchr(memory, '!') ? value : after[0] == '#' ? strtol(after + 1, NULL, 0) : 0;
    return insn->step != step ? "step" : NULL;
}

/* SVE, SME, memory tags, signed bases, 64-byte transfers, and the three-step copies and fills. */
static bool is_uncheckable(const struct listed *listed)
{
    return matches(listed->operands[0], "?({)[zp][0-9at]*") ||
           is(listed, "@(ldg?(m)|st?(z)?(2)g?(m|p)|ldra[ab]|??64b*|cpy*|set?(g)[pme]*)");
}

static const char *compare_access(const struct listed *listed, const struct insn *insn)
{
    bool has_brackets = listed->memory < listed->count;
    if (is(listed, "@(?(r)prf*|adr)"))
        return insn->access && !(insn->traits & TRAIT_UNCHECKABLE) ? "invents an access" : NULL;
    if (!has_brackets && !is(listed, "ldr?(sw)"))
        return insn->access ? "invents an access" : NULL;
    if (is_uncheckable(listed))
        return insn->access && !(insn->traits & TRAIT_UNCHECKABLE) ? "claims to know it" : NULL;
    if (insn->access != expected_access(listed) || insn->traits & TRAIT_UNCHECKABLE)
        return "kind of access";
    if (insn->size != expected_size(listed))
        return "size";
    return has_brackets ? compare_address(listed, insn) : NULL;
}

static const char *compare_flow(const struct listed *listed, const struct insn *insn)
{
    if (insn->flow != expected_flow(listed))
        return "flow";
    const char *last = listed->operands[listed->count ? listed->count - 1 : 0];
    bool is_relative = is(listed, "@(adr?(p)|ldr?(sw)|prfm)") && listed->memory == listed->count;
    if (is_relative != ((insn->traits & (TRAIT_PC_RELATIVE | TRAIT_HIGH_HALF)) != 0))
        return "whether it is PC-relative";
    if ((is_relative || insn_is_direct_branch(insn)) && insn->target != strtoull(last, NULL, 16))
        return "target";
    return NULL;
}

static const char *compare(const struct listed *listed)
{
    struct insn insn;
    bool is_decoded = a64_decode((const uint8_t *)&listed->word, 4, listed->address, &insn);
    if (listed->mnemonic[0] == '.') /* .inst */
        return is_decoded && insn_is_direct_branch(&insn) ? "invents a branch" : NULL;
    if (!is_decoded)
        return "rejects it";
    const char *wrong = compare_flow(listed, &insn);
    wrong = wrong ? wrong : compare_access(listed, &insn);
    return wrong ? wrong : compare_registers(listed, &insn);
}

/* Uniform words would seldom hit the small classes, or the fields that must be all 0 or all 1. */
static uint32_t random_instruction(void)
{
    static const struct {
        uint32_t fixed, free;
    } classes[] = {
        {0x08000000, 0xf5ffffff}, /* Loads and stores. */
        {0x08000000, 0xc0ffffff}, /* Exclusive and ordered ones. */
        {0x0c000000, 0x41ffffff}, /* Structures. */
        {0x38200000, 0xc0dff3ff}, /* Atomics. */
        {0x1a000000, 0xe1ffffff}, /* Arithmetic on registers. */
        {0x1e200000, 0x80df03ff}, /* Conversions. */
        {0xd4000000, 0x01ffffff}, /* Exceptions and system instructions. */
        {0xd503201f, 0x00000fe0}, /* Hints. */
        {0xd61f0000, 0x01e00fff}, /* Branches to registers. */
        {0x04000000, 0x21ffffff}, /* SVE arithmetic. */
    };
    static const uint32_t fields[] = {0x1f, 0x1f << 5, 0x1f << 10, 0x1f << 16};
    uint32_t word = (uint32_t)random_word();
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!random_below(4))
            word = random_below(2) ? word | fields[i] : word & ~fields[i];
    size_t choice = random_below(2 * COUNT_OF(classes));
    return choice < COUNT_OF(classes) ? classes[choice].fixed | (word & classes[choice].free)
                                      : word;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        for (unsigned long count = strtoul(argv[1], NULL, 10); count; count--)
            CHECK(fwrite(&(uint32_t){random_instruction()}, 4, 1, stdout) == 1);
        return 0;
    }
    size_t compared = 0, differing = 0;
    for (char line[1024], pieces[sizeof line]; fgets(line, sizeof line, stdin);) {
        struct listed listed;
        if (!parse(memcpy(pieces, line, sizeof line), &listed))
            continue;
        const char *wrong = compare(&listed);
        if (wrong)
            fprintf(stderr, "%s: %s", wrong, line);
        compared++;
        differing += wrong != NULL;
    }
    printf("%zu compared, %zu differ\n", compared, differing);
    return differing || !compared;
}
