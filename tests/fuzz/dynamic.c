/* ELF headers, symbols, dynamic tables and relocations, and what verify and layout make of them. */
#include "harness.h"
#include "image/elf/elf_file.h"
#include "postsan/layout.h"
#include "postsan/verify.h"

int fuzz_target(const struct trial *trial)
{
    const char *const paths[] = {trial->input->path, NULL};
    const struct postsan_layout_options options = {.size = sizeof options, .globals = 1};
    struct image *image;
    postsan_report *report;
    TRY(image_read(trial->ctx, trial->input, &image));
    if (fuzz_choice(trial, 0) % 2)
        return fuzz_render(trial, postsan_layout(trial->job, *paths, &options, &report), &report);
    TRY(image_read_symbols(image));
    TRY(image_read_relocs(image));
    return fuzz_render(trial, postsan_verify(trial->job, paths, NULL, &report), &report);
}
