/* The layout of GNU ld's --rosegment, from binutils 2.43: code right after the headers. */
SECTIONS
{
    . = SIZEOF_HEADERS;
    .note.gnu.build-id : { *(.note.gnu.build-id) }
    .init : { KEEP(*(SORT_NONE(.init))) }
    .plt : { *(.plt) *(.iplt) }
    .plt.got : { *(.plt.got) }
    .text : { *(.text .text.*) }
    .fini : { KEEP(*(SORT_NONE(.fini))) }
    . = ALIGN(CONSTANT(MAXPAGESIZE));
    .interp : { *(.interp) }
    .gnu.hash : { *(.gnu.hash) }
    .dynsym : { *(.dynsym) }
    .dynstr : { *(.dynstr) }
    .gnu.version : { *(.gnu.version) }
    .gnu.version_r : { *(.gnu.version_r) }
    .rela.dyn : { *(.rela.init_array .rela.fini_array .rela.data* .rela.got .rela.bss) }
    .rela.plt : { *(.rela.plt) }
    .rodata : { *(.rodata .rodata.*) }
    .eh_frame_hdr : { *(.eh_frame_hdr) }
    .eh_frame : { KEEP(*(.eh_frame)) }
    .note.gnu.property : { *(.note.gnu.property) }
    .note.ABI-tag : { *(.note.ABI-tag) }
    . = ALIGN(CONSTANT(MAXPAGESIZE));
    .init_array : { KEEP(*(.init_array)) }
    .fini_array : { KEEP(*(.fini_array)) }
    .dynamic : { *(.dynamic) }
    .got : { *(.got) }
    .got.plt : { *(.got.plt) }
    .data : { *(.data .data.*) }
    .bss : { *(.dynbss) *(.bss .bss.*) *(COMMON) }
}
