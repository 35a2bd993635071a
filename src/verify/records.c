#include "verify/records.h"

#include <inttypes.h>

#include "arch/arch.h"
#include "offload/magic.h"
#include "records/asan.h"
#include "support/bytes.h"
#include "support/text.h"

enum {
    MOST_FIELD_FINDINGS = 16, /* For one section, so that garbage gives a short report. */
};

struct judge {
    struct context *ctx;
    const struct binary *binary;
    const struct records *records;
    finding_vec *findings;
};

/* Whether ASan's descriptors show redzones in the section. An object file's cannot be followed,
 * but there the stride of 64 is evidence enough. */
static int find_redzones(const struct judge *judge, bool *found)
{
    asan_global_vec globals = {0};
    TRY(asan_read_globals(judge->binary, &globals));
    *found = !judge->binary->linked && judge->records->size == 24 && judge->records->stride == 64;
    EACH(const struct asan_global, global, &globals)
        *found |= region_holds(judge->records->section, global->start) &&
                  global->padded_size > global->size;
    return 0;
}

bool binary_is_repairable(const struct binary *binary)
{
    return binary->linked && binary->pointer_size == 8 && !binary->big_endian &&
           binary_has_plain_pointers(binary) && arch_find(binary->elf_machine);
}

static const char *padding_remedy(const struct judge *judge, bool by_asan)
{
    const struct records *records = judge->records;
    struct context *ctx = judge->ctx;
    if (!by_asan)
        return "rebuild it with every record at its natural alignment";
    if (!binary_is_repairable(judge->binary))
        return "compile it again with -mllvm -asan-globals=0, or with a clang that leaves the "
               "section alone";
    const char *path = judge->binary->file->path, *option = "";
    if (records->kind == RECORD_USER) {
        const char *spec =
            context_format(ctx, "%s=%" PRIu64, records->section->name, records->size);
        option = context_format(ctx, "--record %s ", text_shell_word(ctx, spec));
    }
    if (judge->binary->file->in_package)
        return context_format(ctx,
                              "unpack the package, run 'postsan repair %s--in-place' on this "
                              "file, and pack it again",
                              option);
    return context_format(ctx, "postsan repair %s--in-place %s%s", option,
                          *path == '-' ? "-- " : "", text_shell_word(ctx, path));
}

static const char *padding_message(const struct judge *judge, const struct finding *finding)
{
    const struct records *records = judge->records;
    const char *noun = record_kind_name(records->kind);
    if (finding->record == records->offsets.count)
        return context_format(judge->ctx,
                              "the section should end at offset %" PRIu64 " but ends at %" PRIu64
                              ": %" PRIu64 " bytes belong to no %s",
                              finding->expected_offset, finding->actual_offset, records->padding,
                              noun);
    const char *stride =
        records->stride ? context_format(judge->ctx, "%" PRIu64, records->stride) : "irregular";
    return context_format(judge->ctx,
                          "%s %" PRIu64 " should be at offset %" PRIu64 " but is at %" PRIu64
                          ": the stride is %s, not %" PRIu64,
                          noun, finding->record, finding->expected_offset, finding->actual_offset,
                          stride, records->size);
}

/* Every later record is misplaced too, so only the first is reported. */
static int check_stride(const struct judge *judge)
{
    const struct records *records = judge->records;
    if (!records->padding)
        return 0;
    size_t index = 0;
    while (index < records->offsets.count && records->offsets.at[index] == index * records->size)
        index++;
    bool by_asan;
    TRY(find_redzones(judge, &by_asan));
    struct finding finding = {
        .code = FINDING_RECORD_PADDING,
        .section = records->section->name,
        .cause = by_asan ? "AddressSanitizer put a redzone after each record (-fsanitize=address)"
                         : "a record is over-aligned, of another size, or all zeros",
        .remedy = padding_remedy(judge, by_asan),
        .in_record = true,
        .record = index,
        .expected_offset = index * records->size,
        .actual_offset =
            index < records->offsets.count ? records->offsets.at[index] : records->section->size,
    };
    finding.message = padding_message(judge, &finding);
    PUSH(judge->ctx, judge->findings, finding);
    return 0;
}

static void report_field(const struct judge *judge, size_t index, const char *code,
                         const char *what)
{
    const struct records *records = judge->records;
    uint64_t at = records->offsets.at[index];
    PUSH(judge->ctx, judge->findings,
         (struct finding){
             .code = code,
             .section = records->section->name,
             .message = context_format(judge->ctx, "%s %zu at offset %" PRIu64 " %s",
                                       record_kind_name(records->kind), index, at, what),
             .cause = "the section was edited after linking, or holds other data",
             .remedy = "link the file again",
             .in_record = true,
             .record = index,
             .expected_offset = index * records->size,
             .actual_offset = at,
         });
}

/* Returns the section that a record's pointer leads into, if that can be known. */
static const struct region *check_pointer(const struct judge *judge, size_t index,
                                          struct pointer pointer, const char *name)
{
    const struct region *home = NULL;
    const char *fault = NULL;
    if (pointer.kind == POINTER_NULL)
        fault = "is null";
    else if (pointer.kind == POINTER_UNRELOCATED)
        fault = "has no relocation";
    else if (pointer.kind == POINTER_LOCAL)
        home = binary_section_at(judge->binary, pointer.target);
    if (pointer.kind == POINTER_LOCAL && !home)
        fault = context_format(judge->ctx, "points to 0x%" PRIx64 ", outside every section",
                               pointer.target);
    if (fault)
        report_field(judge, index, "record-pointer",
                     context_format(judge->ctx, "has %s that %s", name, fault));
    return home;
}

static struct pointer field_pointer(const struct judge *judge, size_t index, uint64_t field)
{
    return pointers_at(&judge->records->pointers, judge->records->offsets.at[index] + field);
}

static uint64_t field_value(const struct judge *judge, size_t index, uint64_t field, size_t width)
{
    return pointers_field(&judge->records->pointers, judge->records->offsets.at[index] + field,
                          width);
}

static void check_version(const struct judge *judge, size_t index, uint64_t version,
                          uint64_t newest)
{
    if (version < 1 || version > newest)
        report_field(judge, index, "record-version",
                     context_format(judge->ctx, "has version %" PRIu64 ", not %s", version,
                                    newest == 1 ? "1" : "1 or 2"));
}

static void check_wrapper(const struct judge *judge, size_t index)
{
    bool is_cuda = judge->records->kind == RECORD_CUDA_WRAPPER;
    uint64_t magic = field_value(judge, index, 0, 4);
    uint64_t wanted = is_cuda ? WRAPPER_MAGIC_CUDA : WRAPPER_MAGIC_HIP;
    bool is_kpack = !is_cuda && magic == WRAPPER_MAGIC_KPACK;
    if (magic != wanted && !is_kpack) {
        report_field(judge, index, "record-magic",
                     context_format(judge->ctx, "has magic 0x%08" PRIx64 ", not 0x%08" PRIx64,
                                    magic, wanted));
        return;
    }
    check_version(judge, index, field_value(judge, index, WRAPPER_VERSION_AT, 4), is_cuda ? 2 : 1);
    struct pointer image = field_pointer(judge, index, WRAPPER_IMAGE_AT);
    const struct region *home = check_pointer(judge, index, image, "an image pointer");
    if (!home)
        return;
    uint8_t head[CONTAINER_MAGIC_SIZE];
    region_read(judge->binary, home, image.target - home->address, head, sizeof head);
    enum container container = container_of(head, sizeof head);
    bool fits = is_cuda    ? container == CONTAINER_FATBIN
                : is_kpack ? starts_kpack_reference(head)
                           : container == CONTAINER_BUNDLE || container == CONTAINER_COMPRESSED;
    if (!fits)
        report_field(judge, index, "record-pointer",
                     context_format(judge->ctx, "points to 0x%" PRIx64 ", where no %s starts",
                                    image.target,
                                    is_cuda    ? "fatbin"
                                    : is_kpack ? "kpack reference"
                                               : "offload bundle"));
}

static void check_entry(const struct judge *judge, size_t index)
{
    uint64_t name_at = judge->binary->pointer_size;
    if (records_are_versioned_entries(judge->records)) {
        name_at += 16;
        if (field_value(judge, index, 0, 8))
            report_field(judge, index, "record-magic", "does not start with eight zero bytes");
        check_version(judge, index, field_value(judge, index, ENTRY_VERSION_AT, 2), 1);
    }
    check_pointer(judge, index, field_pointer(judge, index, name_at), "a name pointer");
}

static void check_function(const struct judge *judge, size_t index)
{
    struct pointer pointer = field_pointer(judge, index, 0);
    uint64_t all_ones = UINT64_MAX >> (64 - 8 * judge->binary->pointer_size);
    /* The walker passes a null only as the closing bracket, which -1 opens. */
    if (pointer.kind != POINTER_NULL && pointer.target != all_ones)
        check_pointer(judge, index, pointer, "an address");
}

int verify_record_section(const struct records *records, finding_vec *findings)
{
    const struct binary *binary = records->pointers.binary;
    struct judge judge = {binary->ctx, binary, records, findings};
    TRY(check_stride(&judge));
    size_t most = findings->count + MOST_FIELD_FINDINGS;
    for (size_t i = 0; i < records->offsets.count && findings->count < most; i++) {
        if (records_are_wrappers(records))
            check_wrapper(&judge, i);
        else if (records->kind == RECORD_OFFLOAD_ENTRY)
            check_entry(&judge, i);
        else if (records->kind == RECORD_FUNCTION)
            check_function(&judge, i);
    }
    return 0;
}

int verify_records(struct image *image, finding_vec *findings)
{
    records_vec all = {0};
    TRY(records_walk(binary_of_image(image), NULL, &all));
    EACH(const struct records, records, &all)
        TRY(verify_record_section(records, findings));
    return 0;
}
