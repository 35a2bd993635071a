/* USDT probes. Each is a note that names a no-op, for a tracer to put a breakpoint on, and says in
 * which registers or memory the arguments are. */
#ifndef RECORDS_PROBES_H
#define RECORDS_PROBES_H

#include "image/elf/elf_file.h"
#include "support/bytes.h"

#define PROBES_SECTION ".note.stapsdt"

struct probe {
    uint64_t address;
    uint64_t semaphore;  /* A counter that the tracer raises, or 0. */
    const uint8_t *note; /* All of it, with its padding. */
    uint64_t note_size;
};
typedef VEC(struct probe) probe_vec;

/* By address. */
int probes_read(const struct image *image, probe_vec *probes);
/* Appends a probe's note, with another address. */
void probe_write(struct buffer *out, const struct probe *probe, uint64_t address);

#endif
