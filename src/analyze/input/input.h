/* The file to analyze, and the linker's tables in it that analysis starts from. */
#ifndef ANALYZE_INPUT_INPUT_H
#define ANALYZE_INPUT_INPUT_H

#include "analyze/input/landmarks.h"
#include "arch/arch.h"
#include "image/dwarf/eh_frame.h"
#include "image/elf/elf_file.h"
#include "records/probes.h"
#include "support/key_index.h"

#define NONE UINT32_MAX

/* Evidence from a link: the relocated field at `site` refers to what lies in [start, end). */
struct origin {
    uint64_t site, start, end;
};
typedef VEC(struct origin) origin_vec;

struct extent {
    uint64_t start, end;
};
typedef VEC(struct extent) extent_vec;

/* An input section of data, with the alignment that its object asks for. */
struct aligned_extent {
    uint64_t start, end, align;
};

/* A string literal or another constant with no name. */
struct constant {
    uint64_t start, end, align;
    bool may_be_several; /* It is a whole input section with no symbol. */
    bool is_string;      /* Its section says so. */
};
typedef VEC(struct constant) constant_vec;

struct link_evidence {
    origin_vec origins;                    /* By site. */
    extent_vec input_sections;             /* By start. */
    VEC(struct aligned_extent) alignments; /* By start. */
    constant_vec constants;                /* By start. One may repeat another, or be its tail. */
};

/* The function that a GOT slot holds. */
struct import {
    uint64_t slot;
    const char *name;
    uint64_t definition;  /* In this file, or 0. */
    bool is_from_library; /* It has a version or a resolver, as the C library's functions do. */
};

struct plt_entry {
    uint64_t address;
    const struct import *import;
};

struct input {
    /* The caller sets these. */
    struct context *ctx;
    struct image *image;
    const struct arch *arch;
    const struct link_evidence *link; /* NULL without a link. */
    bool is_library, is_static, is_non_pie;
    /* Only static relocations would tell its addresses from numbers, or pair their halves. */
    bool guesses_addresses;
    bool wants_literals; /* As objects, where the link gives their extents. */
    enum libc libc;

    /* read_tables() fills these. */
    reloc_vec static_relocs; /* By address; from --emit-relocs. */
    struct unwind_table unwind;
    struct lsda *lsdas;        /* By FDE. */
    VEC(struct plt_entry) plt; /* By address. */
    struct key_index plt_index;
    VEC(struct import) imports;         /* By slot. */
    address_vec data_marks, code_marks; /* From mapping symbols; sorted. */
    struct landmarks landmarks;
    probe_vec probes;
};

int read_tables(struct input *input);

bool address_is_in_got(const struct input *input, uint64_t address);
bool section_is_plt(const struct section *section);

/* The import whose address the loader puts in a slot, or NULL. */
const struct import *import_in_slot(const struct input *input, uint64_t slot);

#endif
