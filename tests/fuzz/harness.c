/* libFuzzer's entry points. The targets are linked with --wrap for the functions wrapped here. */
#include "harness.h"

#include <elf.h>
#include <stdio.h>
#include <unistd.h>

#include "api/api.h"
#include "support/bytes.h"

/* libFuzzer and the linker fix these names. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
int __real_file_open(struct context *ctx, const char *path, const struct file **result);
int __wrap_file_open(struct context *ctx, const char *path, const struct file **result);
int __wrap_fsync(int descriptor);

enum {
    LARGEST_COPY = 1 << 20,
    WIDEST_MUTATION = 64,
};

/* ASan cannot see a read past the end of a mapping's last byte, so files go to the heap. */
int __wrap_file_open(struct context *ctx, const char *path, const struct file **result)
{
    TRY(__real_file_open(ctx, path, result));
    if ((*result)->size <= LARGEST_COPY) {
        struct file *copy = context_copy(ctx, *result, sizeof *copy);
        copy->bytes = context_copy(ctx, copy->bytes, copy->size);
        *result = copy;
    }
    return 0;
}

int __wrap_fsync(int descriptor)
{
    (void)descriptor;
    return 0;
}

int fuzz_render(const struct trial *trial, int status, postsan_report *const *report)
{
    TRY(status);
    for (uint32_t format = POSTSAN_FORMAT_TEXT; format <= POSTSAN_FORMAT_HTML; format++) {
        struct postsan_render_options options = {sizeof options, format, 80, 1};
        const char *text;
        TRY(postsan_report_render(trial->job, *report, &options, &text));
    }
    return 0;
}

uint8_t fuzz_choice(const struct trial *trial, unsigned index)
{
    return trial->input->size > EI_NIDENT ? trial->input->bytes[EI_PAD + index] : 0;
}

static int open_and_run(struct context *ctx, void *argument)
{
    struct trial *trial = argument;
    TRY(file_open(ctx, "input", &trial->input));
    return fuzz_target(trial);
}

/* Works in the current directory. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = fopen("input", "wb");
    struct trial trial = {.job = postsan_job_new(), .output = "output"};
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) || !trial.job) {
        perror("input");
        abort();
    }
    trial.ctx = trial.job->ctx;
    int status = context_run(trial.ctx, open_and_run, &trial);
    unlink("input");
    unlink(trial.output);
    if (status == ERR_INTERNAL || (status && !*postsan_job_error(trial.job))) {
        fprintf(stderr, "ERROR: status %d: %s\n", status, postsan_job_error(trial.job));
        abort();
    }
    postsan_job_free(trial.job);
    return 0;
}

struct range {
    uint64_t start, size;
    bool is_debug;
};

/* A section, or one of the tables of headers, so that a small one is mutated as often as any. */
static struct range choose_part(const uint8_t *data, size_t size, unsigned *seed)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    memcpy(&header, data, sizeof header);
    unsigned index = (unsigned)rand_r(seed) % (header.e_shnum + header.e_shnum / 4U + 2);
    if (!index || !range_fits(header.e_shoff, header.e_shnum * sizeof section, size))
        return (struct range){0, sizeof header + header.e_phnum * sizeof(Elf64_Phdr), false};
    if (index >= header.e_shnum)
        return (struct range){header.e_shoff, header.e_shnum * sizeof section, false};
    memcpy(&section, data + header.e_shoff + index * sizeof section, sizeof section);
    return (struct range){section.sh_offset, section.sh_size,
                          section.sh_type == SHT_PROGBITS && !(section.sh_flags & SHF_ALLOC)};
}

/* Inserting a byte in an ELF file breaks every offset, so most mutations of one stay in place. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    if (size < sizeof(Elf64_Ehdr) || memcmp(data, ELFMAG, SELFMAG) != 0 || rand_r(&seed) % 32 == 0)
        return LLVMFuzzerMutate(data, size, room);
    for (int count = 1 + rand_r(&seed) % 3; count; count--) {
        struct range part = choose_part(data, size, &seed);
        for (int tries = getenv("FUZZ_DEBUG_SECTIONS") ? 100 : 0; tries && !part.is_debug; tries--)
            part = choose_part(data, size, &seed);
        if (!part.size || !range_fits(part.start, part.size, size))
            part = (struct range){0, size, false};
        uint64_t offset = (uint64_t)rand_r(&seed) % part.size;
        size_t width = 1 + (size_t)rand_r(&seed) % WIDEST_MUTATION;
        width = MIN(width, part.size - offset);
        LLVMFuzzerMutate(data + part.start + offset, width, width);
    }
    return size;
}
