/* Looks for offsets to records, which the loader does not relocate. Without the linker's own
 * relocations nothing tells one from a number, so a word that reads as one is refused.
 *
 * Only assembly makes such an offset, since C has no constant for the distance between two
 * variables. So a variable that ASan describes holds none, and neither does a relocated slot. */
#include "repair/edits.h"
#include "support/text.h"

enum {
    OFFSET_SIZE = 4, /* The low half of a wider offset gives it away as well. */
    TEXT_BESIDE = 8,
    SMALL_NUMBER = 1 << 16,
    NEIGHBOURHOOD = 16 * OFFSET_SIZE,
    FEWEST_NUMBERS = 8,
};

struct search {
    const struct repair *repair;
    const struct records *records;
    address_vec descriptors;
    /* A compiler hands each of its own wrappers over whole, and no source names them. A large
     * library has so many that a wider search for those would mostly find coincidences. */
    bool is_thorough;
    bool has_runtime; /* ASan's is linked in. */
};

static bool source_may_name(const struct repair *repair, const struct records *records)
{
    EACH(const struct asan_global, global, &repair->globals)
        if (region_holds(records->section, global->start) && !text_starts(global->name, "__"))
            return true;
    return !records_are_wrappers(records);
}

/* Whether a word overlaps one of the sorted ranges that are `size` bytes long. */
static bool overlaps(const address_vec *starts, uint64_t size, uint64_t place)
{
    return addresses_next(starts, place - MIN(place, size - 1)) < place + OFFSET_SIZE;
}

static bool is_in_variable(const struct repair *repair, uint64_t place)
{
    size_t begun = COUNT_BELOW(&repair->globals, start, place + OFFSET_SIZE);
    const struct asan_global *global = begun ? &repair->globals.at[begun - 1] : NULL;
    return global && place < global->start + global->padded_size;
}

static bool is_text(const uint8_t *bytes, size_t count, bool may_end)
{
    for (size_t i = 0; i < count; i++)
        if ((bytes[i] < ' ' || bytes[i] > '~') && (bytes[i] || !may_end))
            return false;
    return true;
}

static bool is_in_string(const struct repair *repair, const struct region *section, uint64_t at)
{
    const uint8_t *word = region_bytes(repair->binary, section) + at;
    return (at >= TEXT_BESIDE && is_text(word - TEXT_BESIDE, TEXT_BESIDE + 1, false) &&
            is_text(word, OFFSET_SIZE, true)) ||
           (at + OFFSET_SIZE + TEXT_BESIDE <= section->file_size &&
            is_text(word, OFFSET_SIZE - 1, true) &&
            is_text(word + OFFSET_SIZE - 1, TEXT_BESIDE + 1, false));
}

/* ASan's runtime has hundreds of sizes and ioctl codes in the data just before the records, and
 * some are bound to equal a distance to one. */
static bool is_among_numbers(const struct search *search, const struct region *section, uint64_t at)
{
    const struct repair *repair = search->repair;
    const uint8_t *bytes = region_bytes(repair->binary, section);
    uint64_t end = MIN(at + NEIGHBOURHOOD, section->file_size - OFFSET_SIZE);
    size_t numbers = 0, offsets = 0;
    if ((search->is_thorough && !search->has_runtime) || !(section->access & PF_W) ||
        load_le(bytes + at, OFFSET_SIZE) >= SMALL_NUMBER)
        return false;
    for (at -= align_down(MIN(at, NEIGHBOURHOOD), OFFSET_SIZE); at <= end; at += OFFSET_SIZE) {
        uint64_t place = section->address + at, value = load_le(bytes + at, OFFSET_SIZE);
        if (value && !overlaps(&repair->slots, WORD, place))
            ++*(repair_locate(repair, place + value).at_record_start ? &offsets : &numbers);
    }
    return numbers >= FEWEST_NUMBERS && numbers > 3 * offsets;
}

/* Whether control reaches an instruction that holds `place`, going forward from its function's
 * start. */
static bool is_in_instruction(const struct repair *repair, const struct region *section,
                              uint64_t place)
{
    const address_vec *starts = &repair->function_starts;
    size_t begun = vec_count_below(starts->at, starts->count, sizeof *starts->at, place + 1);
    uint64_t at = begun ? starts->at[begun - 1] : 0;
    struct context *scratch = context_child(repair->ctx);
    bool *is_reached = region_holds(section, at) ? NEW(scratch, bool, place - at + 1) : NULL;
    bool found = false;
    for (uint64_t start = at; is_reached && at <= place && !found; at++) {
        uint64_t offset = at - section->address;
        struct insn insn;
        if ((at != start && !is_reached[at - start]) ||
            !repair->arch->decode(region_bytes(repair->binary, section) + offset,
                                  section->file_size - offset, at, &insn))
            continue;
        found = insn_end(&insn) > place;
        if (!found && insn_falls_through(&insn))
            is_reached[insn_end(&insn) - start] = true;
        if (insn_is_direct_branch(&insn) && insn.target > at && insn.target <= place)
            is_reached[insn.target - start] = true;
    }
    context_free(scratch);
    return found;
}

static bool is_something_else(const struct search *search, const struct region *section,
                              uint64_t at)
{
    const struct repair *repair = search->repair;
    uint64_t place = section->address + at;
    return overlaps(&repair->slots, WORD, place) ||
           overlaps(&search->descriptors, (uint64_t)ASAN_WORDS * WORD, place) ||
           is_in_variable(repair, place) || repair_retarget_at(repair, place) ||
           is_in_string(repair, section, at) || is_among_numbers(search, section, at);
}

static uint64_t distance_moved(const struct repair *repair, uint64_t address)
{
    return address - repair_locate(repair, address).address;
}

/* An entry of a table that counts from its own start seems to lead a little past its target. */
static bool leads_to_record(const struct search *search, uint64_t place, uint64_t target,
                            bool is_exact)
{
    struct destination to = repair_locate(search->repair, target);
    if (to.records != search->records || to.kind == DESTINATION_STAYS)
        return false;
    return to.at_record_start || to.kind == DESTINATION_END ||
           (search->is_thorough && !is_exact && (place | target) % OFFSET_SIZE == 0);
}

static int refuse(const struct search *search, uint64_t place, uint64_t target)
{
    const struct repair *repair = search->repair;
    return repair_refuse_reference(
        repair, search->records, "possible offset", place, target,
        repair->binary->elf ? "would have to follow the records, but only a link with "
                              "-Wl,--emit-relocs tells it from a mere number"
                            : "would have to follow the records, but may be a mere number");
}

/* In PE, an offset may also count from the image's base. */
static int search_section(const struct search *search, const struct region *section, bool is_code)
{
    const struct repair *repair = search->repair;
    const struct region *home = search->records->section;
    const uint8_t *bytes = region_bytes(repair->binary, section);
    bool from_base = search->is_thorough && repair->binary->format == BINARY_PE;
    bool is_exact = is_code || section->index == home->index;
    uint64_t step = search->is_thorough ? 1 : OFFSET_SIZE;
    for (uint64_t at = -section->address % step; at + OFFSET_SIZE <= section->file_size;
         at += step) {
        uint64_t place = section->address + at, value = load_le(bytes + at, OFFSET_SIZE);
        for (int reading = 0; reading <= (from_base && place % OFFSET_SIZE == 0); reading++) {
            uint64_t origin = reading ? repair->binary->base : place;
            uint64_t target = home->address + (uint32_t)(origin + value - home->address);
            if (target - home->address <= home->size &&
                leads_to_record(search, place, target, is_exact) &&
                distance_moved(repair, target) != distance_moved(repair, origin) &&
                !is_something_else(search, section, at) &&
                !(is_code && is_in_instruction(repair, section, place)))
                return refuse(search, place, target);
        }
    }
    return 0;
}

/* A record that assembly put among ASan's may hold an offset to something that stays. */
static int search_records(const struct search *search)
{
    const struct repair *repair = search->repair;
    const struct region *section = search->records->section;
    const uint8_t *bytes = region_bytes(repair->binary, section);
    for (uint64_t at = 0; at + OFFSET_SIZE <= section->file_size; at += OFFSET_SIZE) {
        uint64_t place = section->address + at;
        uint64_t target = place + (uint64_t)sign_extend(load_le(bytes + at, OFFSET_SIZE), 32);
        const struct region *home = binary_section_at(repair->binary, target);
        if (home && home != section && distance_moved(repair, place) &&
            !is_something_else(search, section, at))
            return refuse(search, place, target);
    }
    return 0;
}

static bool holds_wrappers(const struct repair *repair, const struct region *section)
{
    enum record_kind kind = section_record_kind(repair->binary, section);
    return kind == RECORD_HIP_WRAPPER || kind == RECORD_CUDA_WRAPPER;
}

static int search_file(const struct search *search)
{
    const struct repair *repair = search->repair;
    EACH(const struct region, section, &repair->data)
        if (!holds_wrappers(repair, section))
            TRY(search_section(search, section, false));
    for (size_t i = 0; search->is_thorough && i < repair->code.count; i++)
        TRY(search_section(search, &repair->code.at[i], true));
    return search->records->kind == RECORD_USER ? search_records(search) : 0;
}

int repair_find_offsets(const struct repair *repair)
{
    const struct image *image = repair->binary->elf;
    struct search search = {.repair = repair,
                            .has_runtime =
                                image && symbols_find(&image->dynamic_symbols, "__asan_init")};
    EACH(const struct asan_global, global, &repair->globals)
        PUSH(repair->ctx, &search.descriptors, global->descriptor);
    addresses_sort(&search.descriptors);
    EACH(const struct records, records, &repair->padded) {
        search.records = records;
        search.is_thorough = source_may_name(repair, records);
        TRY(search_file(&search));
    }
    return 0;
}
