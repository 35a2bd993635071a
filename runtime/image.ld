/* Lays a runtime out as one flat image that starts with struct runtime_config. The C preprocessor
 * reads this file first. */
#include "runtime/abi.h"

SECTIONS
{
    .text 0 : {
        HIDDEN(runtime_config = .);
        . += CONFIG_REWRITER_SIZE;
        LONG(runtime_start)
        LONG(runtime_finish)
        LONG(runtime_check_entry)
        LONG(runtime_dlopen)
        LONG(DEFINED(runtime_default_options) ? runtime_default_options : 0)
        LONG(DEFINED(runtime_start_program) ? runtime_start_program : 0)
        LONG(DEFINED(runtime_malloc) ? runtime_malloc : 0)
        LONG(DEFINED(runtime_calloc) ? runtime_calloc : 0)
        LONG(DEFINED(runtime_realloc) ? runtime_realloc : 0)
        LONG(DEFINED(runtime_free) ? runtime_free : 0)
        LONG(DEFINED(runtime_load) ? runtime_load : 0)
        LONG(DEFINED(runtime_enter) ? runtime_enter : 0)
        LONG(ADDR(.eh_frame))
        LONG(SIZEOF(.eh_frame))
        *(.text .text.* .rodata .rodata.*)
    } =0
    .eh_frame : { *(.eh_frame) }
    .unwanted : { *(.data .data.* .bss .bss.* .got .got.* .rela.*) }
    ASSERT(SIZEOF(.unwanted) == 0, "a runtime may have no writable data and no relocations")
    /DISCARD/ : { *(*) }
}
