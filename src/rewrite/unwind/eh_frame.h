/* A new .eh_frame and its search table. Unwinders and debuggers each read only one per file, so it
 * describes the original code as well as the copies, their stubs and the runtime. */
#ifndef REWRITE_UNWIND_EH_FRAME_H
#define REWRITE_UNWIND_EH_FRAME_H

#include "rewrite/code/copies.h"

/* Adds the tables to the open segment. `runtime_frames` is the runtime's own .eh_frame. */
int add_unwind_tables(struct draft *draft, const struct copies *copies,
                      struct table_reader runtime_frames);

#endif
