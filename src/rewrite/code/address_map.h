/* Where the code that runs lies, for each address of the input's code: in a copy, or in place. */
#ifndef REWRITE_CODE_ADDRESS_MAP_H
#define REWRITE_CODE_ADDRESS_MAP_H

#include "rewrite/code/copies.h"

struct code_range {
    uint64_t start, end;
};

/* One copied function with the padding after it, or code that stays. A run is a stretch of spans
 * that are also neighbours in the output. */
struct span {
    uint64_t start, end;
    uint64_t run_end;
    const struct function *function; /* NULL for code that stays. */
};

struct code_map {
    const struct copies *copies;
    VEC(struct span) spans; /* By address; they cover the executable sections. */
    const struct span *recent;
};

struct code_map code_map_new(struct context *ctx, const struct copies *copies);

/* NULL outside code, where linkers put the addresses of what they discard. */
const struct span *code_span_at(struct code_map *map, uint64_t address);

/* What stands for the start of an instruction. Other addresses stay as they are. */
uint64_t code_start(struct code_map *map, uint64_t address);
/* The same for the end of one, which may also be the start of another function. */
uint64_t code_end(struct code_map *map, uint64_t address);
/* The same for the end of a call, exactly as the copy's return address. */
uint64_t code_return(struct code_map *map, uint64_t address);
/* gcc ends a variable's location on the last byte of a call that destroys it, since that is where
 * a debugger looks for a caller's frame. Gives that byte of the copy, or else `otherwise`. */
uint64_t code_within_call(struct code_map *map, uint64_t address, uint64_t otherwise);

/* Translates a range, if it runs from one instruction to another of the same copied function. */
bool code_inner_range(struct code_map *map, struct code_range *range);

/* Takes from a range as much as is still one range, and gives that translated. */
bool code_next_piece(struct code_map *map, struct code_range *rest, struct code_range *piece);

#endif
