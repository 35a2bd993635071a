/* RELR tables against a model written from the gABI. The reader must expand a table to its slots,
 * and repair must encode the slots of packed records so that they expand to their new places. */
#include "repair/elf/elf.h"
#include "tests/unit/unit.h"

enum {
    BITMAP_SPAN = 63 * WORD,
    DATA = 0x1000, /* The address and the file offset of the data, which the table follows. */
    DATA_SIZE = 0x4000,
    TABLE = DATA + DATA_SIZE,
};

static unsigned repaired_count, refused_count;

/* The shortest encoding, which linkers write. */
static address_vec model_encode(struct context *ctx, const address_vec *slots)
{
    address_vec words = {0};
    for (size_t i = 0; i < slots->count;) {
        uint64_t base = slots->at[i] + WORD;
        PUSH(ctx, &words, slots->at[i++]);
        for (; i < slots->count && slots->at[i] < base + BITMAP_SPAN; base += BITMAP_SPAN) {
            uint64_t bitmap = 0;
            for (; i < slots->count && slots->at[i] < base + BITMAP_SPAN; i++)
                bitmap |= UINT64_C(1) << (slots->at[i] - base) / WORD;
            PUSH(ctx, &words, bitmap << 1 | 1);
        }
    }
    return words;
}

static void check_model_decodes(const uint8_t *table, size_t size, const address_vec *slots)
{
    size_t found = 0;
    uint64_t base = 0;
    for (size_t at = 0; at < size; at += WORD) {
        uint64_t word = load_le(table + at, WORD), bitmap = word & 1 ? word >> 1 : 1;
        base = word & 1 ? base : word;
        for (; bitmap; bitmap &= bitmap - 1) {
            uint64_t slot = base + (uint64_t)__builtin_ctzll(bitmap) * WORD;
            CHECK(found < slots->count && slots->at[found++] == slot);
        }
        base += word & 1 ? BITMAP_SPAN : WORD;
    }
    CHECK(found == slots->count);
}

/* An ELF file of data and its table. Each word of the data holds the complement of its address. */
static struct image *read_file_with(struct context *ctx, const void *table, size_t size)
{
    static const char names[WORD];
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_DYN,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_phoff = sizeof(Elf64_Ehdr),
        .e_shoff = TABLE + size + sizeof names,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = 1,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = 4,
        .e_shstrndx = 3,
    };
    Elf64_Phdr segment = {PT_LOAD, PF_R | PF_W, 0, 0, 0, TABLE + size, TABLE + size, DATA};
    Elf64_Shdr sections[] = {
        {0},
        {0, SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, DATA, DATA, DATA_SIZE, 0, 0, WORD, 0},
        {0, SHT_RELR, SHF_ALLOC, TABLE, TABLE, size, 0, 0, WORD, WORD},
        {0, SHT_STRTAB, 0, 0, TABLE + size, sizeof names, 0, 0, 1, 0},
    };
    struct buffer file = {.ctx = ctx};
    buffer_append(&file, &header, sizeof header);
    buffer_append(&file, &segment, sizeof segment);
    buffer_align(&file, DATA);
    while (file.size < TABLE)
        buffer_uint(&file, WORD, ~(uint64_t)file.size);
    buffer_append(&file, table, size);
    buffer_append(&file, names, sizeof names);
    buffer_append(&file, sections, sizeof sections);

    struct image *image = NULL;
    CHECK(image_read_bytes(ctx, "test", file.bytes, file.size, &image) == 0);
    CHECK(image_read_relocs(image) == 0);
    return image;
}

static void check_read(const struct image *image, const address_vec *slots)
{
    CHECK(image->relocs.count == slots->count);
    for (size_t i = 0; i < slots->count; i++) {
        CHECK(image->relocs.at[i].address == slots->at[i]);
        CHECK((uint64_t)image->relocs.at[i].addend == ~slots->at[i]);
    }
}

/* Padded records amid other data, and the slots before and after the records are packed. */
struct sample {
    struct region region;
    struct records records;
    address_vec before, after;
};

static struct sample *random_sample(struct context *ctx)
{
    struct sample *sample = NEW(ctx, struct sample, 1);
    uint64_t size = WORD * (1 + random_below(16)), stride = size + WORD * (1 + random_below(24));
    uint64_t start = DATA + WORD * random_below(200), count = 2 + random_below(30);
    sample->region = (struct region){.name = "records", .address = start, .size = count * stride};
    sample->region.loaded = true;
    sample->records = (struct records){.section = &sample->region, .size = size};
    for (uint64_t i = 0; i < count; i++)
        PUSH(ctx, &sample->records.offsets, i * stride);

    uint64_t rarity = 1U << random_below(9), rarity_in_records = 1U << random_below(6);
    for (uint64_t slot = DATA; slot < TABLE; slot += WORD) {
        uint64_t record = (slot - start) / stride, offset = (slot - start) % stride;
        bool is_inside = slot >= start && record < count;
        if (slot != DATA && (is_inside ? offset >= size || random_below(rarity_in_records)
                                       : random_below(rarity) != 0))
            continue;
        PUSH(ctx, &sample->before, slot);
        PUSH(ctx, &sample->after, is_inside ? start + record * size + offset : slot);
    }
    return sample;
}

static void tables_round_trip(struct context *ctx)
{
    struct sample *sample = random_sample(ctx);
    address_vec words = model_encode(ctx, &sample->before);
    size_t size = words.count * WORD;
    check_model_decodes((const uint8_t *)words.at, size, &sample->before);
    struct image *image = read_file_with(ctx, words.at, size);
    check_read(image, &sample->before);

    struct repair repair = {
        .ctx = ctx, .binary = binary_of_image(image), .padded = {&sample->records, 1, 1}};
    if (repair_relr(&repair)) {
        CHECK(model_encode(ctx, &sample->after).count > words.count && !repair.edits.count);
        refused_count++;
        return;
    }
    const uint8_t *table = (const uint8_t *)words.at;
    EACH(const struct repair_edit, edit, &repair.edits) {
        CHECK(edit->offset == TABLE && edit->size == size);
        table = edit->bytes;
        repaired_count++;
    }
    check_model_decodes(table, size, &sample->after);
    check_read(read_file_with(ctx, table, size), &sample->after);
}

int main(void)
{
    check_property(tables_round_trip, 3000);
    CHECK(repaired_count > 1000 && refused_count > 0);
    return 0;
}
