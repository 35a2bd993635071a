#include "rewrite/elf/dynsym.h"

enum {
    SYMBOLS_PER_BUCKET = 2,
    BLOOM_WORD_BITS = 64,
    BLOOM_SHIFT = 26,
};

/* The GNU hash table covers a tail of the symbols, which it needs sorted by bucket. */
struct entry {
    uint32_t old_index;
    uint32_t hash;
    uint32_t rank; /* Locals, then imports, then RANK_HASHED plus the bucket. */
};
#define RANK_HASHED 2U

struct sorted {
    struct entry *entries;
    uint32_t count, first_hashed, buckets;
};

struct dynsym dynsym_begin(struct draft *draft)
{
    const struct section *table = image_section_typed(draft->image, SHT_DYNSYM);
    return (struct dynsym){draft, image_section_index(draft->image, table),
                           draft_copy_section(draft, table->link)};
}

uint32_t dynsym_add(struct dynsym *dynsym, const char *name, uint32_t section, uint64_t value)
{
    symbol_vec *symbols = &dynsym->draft->dynamic_symbols;
    PUSH(dynsym->draft->ctx, symbols,
         (struct symbol){.name = name,
                         .name_offset = buffer_string(&dynsym->strings, name),
                         .value = value,
                         .section = section,
                         .type = STT_FUNC,
                         .bind = STB_GLOBAL});
    return (uint32_t)symbols->count - 1;
}

static int by_rank(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = ORDER(a->rank, b->rank);
    return order ? order : ORDER(a->old_index, b->old_index);
}

static struct sorted sort_symbols(struct draft *draft)
{
    symbol_vec *symbols = &draft->dynamic_symbols;
    struct sorted sorted = {NEW(draft->ctx, struct entry, symbols->count), (uint32_t)symbols->count,
                            0, (uint32_t)symbols->count / SYMBOLS_PER_BUCKET | 1};
    for (uint32_t i = 0; i < sorted.count; i++) {
        const struct symbol *symbol = &symbols->at[i];
        uint32_t hash = (uint32_t)elf_gnu_hash(symbol->name);
        bool is_local = !i || symbol->bind == STB_LOCAL;
        /* An import with a value is the PLT entry that stands for a function's address. */
        bool is_hashed = !is_local && (symbol->section != SYMBOL_UNDEFINED || symbol->value);
        sorted.entries[i] =
            (struct entry){i, hash, is_hashed ? RANK_HASHED + hash % sorted.buckets : !is_local};
        sorted.first_hashed += !is_hashed;
    }
    qsort(sorted.entries, sorted.count, sizeof *sorted.entries, by_rank);
    const struct symbol *old = context_copy(draft->ctx, symbols->at, sorted.count * sizeof *old);
    for (uint32_t i = 0; i < sorted.count; i++)
        symbols->at[i] = old[sorted.entries[i].old_index];
    return sorted;
}

static void write_gnu_hash(struct buffer *out, const struct sorted *sorted)
{
    uint32_t words = 1;
    while (words * (BLOOM_WORD_BITS / 16) < sorted->count - sorted->first_hashed)
        words *= 2;
    uint64_t *bloom = NEW(out->ctx, uint64_t, words);
    uint32_t *buckets = NEW(out->ctx, uint32_t, sorted->buckets);
    for (uint32_t i = sorted->count; i-- > sorted->first_hashed;) {
        uint32_t hash = sorted->entries[i].hash;
        bloom[hash / BLOOM_WORD_BITS % words] |=
            UINT64_C(1) << hash % BLOOM_WORD_BITS | UINT64_C(1) << (hash >> BLOOM_SHIFT);
        buckets[hash % sorted->buckets] = i;
    }
    buffer_append(out,
                  (const uint32_t[]){sorted->buckets, sorted->first_hashed, words, BLOOM_SHIFT},
                  4 * sizeof(uint32_t));
    buffer_append(out, bloom, words * sizeof *bloom);
    buffer_append(out, buckets, sorted->buckets * sizeof *buckets);
    for (uint32_t i = sorted->first_hashed; i < sorted->count; i++) {
        bool ends_chain =
            i + 1 == sorted->count || sorted->entries[i + 1].rank != sorted->entries[i].rank;
        buffer_uint(out, 4, (sorted->entries[i].hash & ~1U) | ends_chain);
    }
}

static void write_sysv_hash(struct buffer *out, const struct sorted *sorted,
                            const symbol_vec *symbols)
{
    uint32_t *buckets = NEW(out->ctx, uint32_t, sorted->buckets + sorted->count);
    uint32_t *chains = buckets + sorted->buckets;
    for (uint32_t i = sorted->count - 1; i; i--) {
        uint32_t *bucket = &buckets[elf_hash(symbols->at[i].name) % sorted->buckets];
        chains[i] = *bucket;
        *bucket = i;
    }
    buffer_uint(out, 4, sorted->buckets);
    buffer_uint(out, 4, sorted->count);
    buffer_append(out, buckets, (sorted->buckets + sorted->count) * sizeof *buckets);
}

static void write_versions(struct buffer *out, const struct sorted *sorted,
                           const struct section *old)
{
    for (uint32_t i = 0; i < sorted->count; i++) {
        uint64_t at = sorted->entries[i].old_index * sizeof(Elf64_Versym);
        bool is_old = range_fits(at, sizeof(Elf64_Versym), old->size);
        buffer_uint(out, sizeof(Elf64_Versym),
                    is_old ? load_le(old->bytes + at, sizeof(Elf64_Versym)) : VER_NDX_GLOBAL);
    }
}

void dynsym_finish(struct dynsym *dynsym, reloc_vec *relocs)
{
    struct draft *draft = dynsym->draft;
    struct sorted sorted = sort_symbols(draft);
    uint32_t *new_index = NEW(draft->ctx, uint32_t, sorted.count);
    for (uint32_t i = 0; i < sorted.count; i++)
        new_index[sorted.entries[i].old_index] = i;
    EACH(struct reloc, reloc, relocs)
        reloc->symbol = new_index[reloc->symbol];

    draft->dynamic_symbol_table = dynsym->table;
    uint32_t strings = draft_section(draft, dynsym->table)->link;
    EACH(const uint32_t, id, &draft->image->loaded) {
        const struct section *old = &draft->image->sections.at[*id];
        struct buffer out = {.ctx = draft->ctx};
        if (*id == dynsym->table)
            buffer_extend(&out, sorted.count * sizeof(Elf64_Sym)); /* Filled when it is written. */
        else if (*id == strings)
            out = dynsym->strings;
        else if (old->type == SHT_GNU_HASH)
            write_gnu_hash(&out, &sorted);
        else if (old->type == SHT_HASH)
            write_sysv_hash(&out, &sorted, &draft->dynamic_symbols);
        else if (old->type == SHT_GNU_versym)
            write_versions(&out, &sorted, old);
        if (out.size)
            draft_move(draft, *id, &out);
    }
}
