/* What the rewriter and the code that it embeds agree on. Both ship inside one output file, so
 * this may change freely between releases; runtime/manifest.h may not. */
#ifndef RUNTIME_ABI_H
#define RUNTIME_ABI_H

/* One shadow byte describes eight: 0 if all are valid, 1 to 7 if only that many are, else none. */
#define SHADOW_SCALE 3
#define SHADOW_GRANULE 8

/* What a stub asks the runtime to check. */
#define REQUEST_SIZE_MASK 0xff
#define REQUEST_WRITES 0x100
#define REQUEST_IN_PIECES 0x200 /* The access stands for several that lie end to end. */
#define REQUEST_BOUNDS 0x400    /* The stub belongs to a struct bounds_check. */
#define REQUEST_ROUTINE_SHIFT 14
#define CHECK_REQUEST(size, writes, routine)                         \
    (((size)&REQUEST_SIZE_MASK) | ((writes) ? REQUEST_WRITES : 0U) | \
     (unsigned)(routine) << REQUEST_ROUTINE_SHIFT)

/* What would otherwise stop a correct program; docs/runtimes.md has the reason for each. */
#define ASAN_DEFAULT_OPTIONS                                                                 \
    "detect_leaks=0:allocator_may_return_null=1:alloc_dealloc_mismatch=0:use_sigaltstack=0:" \
    "protect_shadow_gap=0:verify_asan_link_order=0:disable_coredump=0"
#define ASAN_OPTIONS_ROOM 65536 /* With the program's own. */
#define ASAN_WORKSPACE_PER_ENTRY 80
#define VALGRIND_WORKSPACE_PER_ENTRY 12
#define GUARD_WORKSPACE 32

/* A loop's gate is open while this byte of the red zone, below the stack pointer, is not 0. */
#define LOOP_FLAG_DEPTH 120
#define LOOP_LEAST_TRIPS 16 /* A shorter loop does not repay the call. */
#define LOOP_LONGEST_RANGE (1 << 30)
#define LOOP_NO_REGISTER 16
#define LOOP_STACK_POINTER 4 /* Among the registers, as x86-64 numbers them. */
#define LOOP_FRAME_POINTER 5
#define LOOP_ROUTINE 4 /* ROUTINE_LOOP, for assembly. */

/* How much of struct runtime_config the rewriter fills. */
#define CONFIG_REWRITER_SIZE 312

#ifndef __ASSEMBLER__
#include <stddef.h>
#include <stdint.h>

/* Accesses whose extent is known only at run time. */
enum routine {
    ROUTINE_NONE,
    ROUTINE_BLOCK_FILL, /* One instruction, repeated over elements of the request's size. */
    ROUTINE_BLOCK_COPY,
    ROUTINE_RESULT, /* Follows a call that reads input. Its address is what that returned. */
    ROUTINE_LOOP =
        LOOP_ROUTINE, /* Precedes a counted loop. Its address is a struct runtime_loop. */

    /* Calls that touch memory as these functions do, through their first argument... */
    ROUTINE_MEMSET,
    ROUTINE_BZERO,
    ROUTINE_FWRITE,
    ROUTINE_MEMCHR,
    ROUTINE_STRLEN,
    ROUTINE_STRNLEN,
    ROUTINE_STRCHR,
    ROUTINE_SPRINTF,
    ROUTINE_SPRINTF_CHK,
    ROUTINE_SNPRINTF,
    ROUTINE_SNPRINTF_CHK,
    ROUTINE_FREAD_CHK,
    ROUTINE_FREAD,
    ROUTINE_FGETS,
    /* ...or through their first two. */
    ROUTINE_READ,
    ROUTINE_READ_CHK,
    ROUTINE_MEMCPY,
    ROUTINE_MEMCMP,
    ROUTINE_STRCPY,
    ROUTINE_STRNCPY,
    ROUTINE_STRCAT,
    ROUTINE_STRNCAT,
    ROUTINE_STRCMP,
    ROUTINE_STRNCMP,

    ROUTINE_WIDE = 0x20,         /* Added to a call's routine when it counts in wchar_t... */
    ROUTINE_UNWRAPPED = 0x40,    /* ...and when ASan's library does not check it... */
    ROUTINE_THREAD_LOCAL = 0x80, /* ...and when an argument may point into a thread-local global. */
};
#define ROUTINE_IS_CALL(routine) ((routine) >= ROUTINE_MEMSET)
#define ROUTINE_TAKES_TWO(routine) ((routine) % ROUTINE_WIDE >= ROUTINE_READ)
/* Only its result tells how much it has written. */
#define ROUTINE_READS_INPUT(routine) \
    ((routine) % ROUTINE_WIDE >= ROUTINE_FREAD && (routine) % ROUTINE_WIDE <= ROUTINE_READ)
/* It reads as many bytes as it is told to, whatever they are. */
#define ROUTINE_READS_BLOCK(routine)                                                             \
    ((routine) % ROUTINE_WIDE == ROUTINE_FWRITE || (routine) % ROUTINE_WIDE == ROUTINE_MEMCPY || \
     (routine) % ROUTINE_WIDE == ROUTINE_MEMCMP)
#define ROUTINE_HAS_ADDRESS(routine) \
    ((routine) == ROUTINE_NONE || (routine) == ROUTINE_RESULT || (routine) == ROUTINE_LOOP)

/* The memory that has a shadow. Until start-up it is empty and lies far from every address, and so
 * passes every check. It starts as a runtime_zone. */
#define WINDOW_CLOSED (UINT64_C(0xff80) << 48)
struct runtime_window {
    uint64_t start, size;
    uint64_t shadow;
};

/* A range that checked code tests an address against. It is empty until start-up. */
struct runtime_zone {
    uint64_t start, size;
};

/* How far past a global's end a first access may lie, and be taken for an overflow. */
#define BOUNDS_FIRST_REACH 32
#define BOUNDS_TOUCHED_REACH 256       /* The same once it has touched the global... */
#define BOUNDS_LONGEST_REACH (1 << 18) /* ...and for the largest globals. */

/* How far below what a screen tests an access may lie. */
#define SCREEN_SLACK 4096

enum bounds_kind {
    BOUNDS_REFERENCE,    /* An access whose address derives from one reference... */
    BOUNDS_POINTER,      /* ...or from a pointer. */
    BOUNDS_ROOT,         /* The place where such a pointer appears. */
    BOUNDS_THREAD_LOCAL, /* Its `global` is a runtime_thread_local. */
};

enum bounds_flag {
    BOUNDS_PROVEN = 1 << 0, /* The linker's records name `global`. */
    BOUNDS_IN_LOOP = 1 << 1,
    BOUNDS_DOWNWARD = 1 << 2,
    BOUNDS_TRUSTED = 1 << 3, /* The root lies in its object or at its end. */
    BOUNDS_BY_FRAME_POINTER = 1 << 4,
    BOUNDS_CONSTANT = 1 << 5, /* It is known to leave `global`, by a constant distance. */
    BOUNDS_ABSOLUTE = 1 << 6, /* A thread-local's address is whole, and no distance. */
};

/* The checks are numbered as their stubs are, which come before all others. Their table is followed
 * by the links, which are such numbers. */
struct bounds_check {
    uint8_t kind, flags;
    uint8_t size;    /* Of the access. */
    uint8_t front;   /* How far before `global` a first access is taken for an underflow. */
    uint32_t step;   /* The address changes by multiples of this... */
    int32_t offset;  /* ...and has this constant part. */
    int32_t depth;   /* From the stack or frame pointer to the stack pointer on entry. */
    uint32_t global; /* The manifest entry that a reference is expected to mean, or UINT32_MAX. */
    /* A root's accesses, or those that may vouch for an access by having touched its global. */
    uint32_t first_link, link_count;
    /* A global whose start is the base, if the base may mean the end of the one before as well. */
    uint32_t either; /* Or UINT32_MAX. */
};

/* One for each check, and then a byte for each manifest entry. It starts as a runtime_zone. */
struct bounds_zone {
    uint64_t start, size;
    uint64_t memory;
};

/* A string literal that has no manifest entry, since its end is inferred. */
struct runtime_text {
    uint32_t start, end;
    uint32_t limit; /* Where a named global starts or the section ends. */
};

struct runtime_thread_local {
    int32_t start; /* From the thread pointer. */
    uint32_t size;
    uint32_t name; /* As in a manifest entry. */
};

/* Where a counted loop's test ends it. */
enum loop_ending {
    LOOP_AT_LIMIT,
    LOOP_FROM_LIMIT, /* At the limit or past it. */
    LOOP_PAST_LIMIT,
};

/* Its accesses follow it. Registers have the architecture's numbers, and LOOP_NO_REGISTER holds 0.
 */
struct runtime_loop {
    int32_t constant;   /* The limit, if that is in no register. */
    int32_t step, lead; /* What a trip adds to the counter: in all, and before the test. */
    uint32_t access_count;
    uint32_t admission; /* From here to the code that its stub calls. */
    uint8_t counter, limit;
    uint8_t is_narrow; /* The test is of 32 bits. */
    uint8_t ending;
};

enum loop_test {
    LOOP_TESTS_SHADOW = 1 << 0,
    LOOP_TESTS_POINTER = 1 << 1,
    LOOP_TESTS_REFERENCE = 1 << 2,
};

/* Its address on the first trip is base + index * scale + displacement. */
struct runtime_loop_access {
    int32_t displacement;
    uint32_t bounds; /* The number of its bounds check, or UINT32_MAX. */
    /* From struct runtime_state to a zone that it may lie in with no look at the shadow: that of
     * its reference's bounds, or one of `valid_ranges`. */
    int32_t valid;
    int16_t stride;
    uint8_t base, index, scale, size;
    uint8_t reach; /* What it takes of that zone past its address. */
    uint8_t tests; /* enum loop_test */
};
#define VALID_RANGE_COUNT 64

/* Functions that a runtime reaches through slots which the dynamic loader fills. */
enum runtime_import {
    IMPORT_ASAN_INIT,
    IMPORT_ASAN_REGISTER_GLOBALS,
    IMPORT_ASAN_UNREGISTER_GLOBALS,
    IMPORT_ASAN_REPORT_ERROR,
    IMPORT_ASAN_PRINT,
    IMPORT_ERRNO,
    IMPORT_GETAUXVAL,
    IMPORT_ASAN_SET_REPORT_CALLBACK, /* From here on they are for executables... */
    IMPORT_ASAN_GET_REPORT_ADDRESS,
    IMPORT_MALLOC, /* ...and from here on for those to which the rewrite adds ASan. */
    IMPORT_CALLOC,
    IMPORT_REALLOC,
    IMPORT_FREE,
    IMPORT_DLERROR,
    IMPORT_ITERATE_FILES,
    IMPORT_DLMOPEN, /* This one is for libraries. */
    IMPORT_COUNT,
};

/* The two functions that a stand-in chooses between. */
#define STAND_IN_COUNT 20
struct stand_in_choice {
    uint64_t wrapper, real;
};

/* The functions that are called around a fork. See runtime/asan/forks.h. */
enum fork_step {
    LOCK_THREADS,
    UNLOCK_THREADS,
    LOCK_HEAP,
    UNLOCK_HEAP,
    LOCK_STACKS,
    UNLOCK_STACKS,
    LOCK_STREAMS,
    UNLOCK_STREAMS,
    FORK_STEP_COUNT
};
struct fork_locks {
    uint64_t steps[FORK_STEP_COUNT];
    uint64_t is_single_threaded;       /* The address of glibc's flag, or 0. */
    uint64_t search_start, search_end; /* Where ASan's quarantine may be. */
    uint64_t are_held;
};

/* The limits on memory that a program has set for itself. See runtime/asan/limits.h. */
#define EXEC_COUNT 9
struct memory_limit {
    uint64_t soft, hard;
};
struct held_limits {
    struct memory_limit space, data;
    uint64_t least;    /* Of the two soft ones. */
    uint64_t backstop; /* The soft limit on data that the kernel has in their place, or 0. */
};

/* A call in progress that reads input into less room than it says there is. */
#define INPUT_CALL_COUNT 16
struct input_call {
    uint64_t stack_pointer; /* Of its caller; 0 in a free slot. */
    uint64_t buffer;
    uint64_t unit; /* The bytes that its result counts by, or 0 if it leaves a string. */
};

/* The runtime's writable memory. */
struct runtime_state {
    struct runtime_window window;
    uint64_t screen; /* Well above the window, and all that a pointer's bounds reach. */
    struct runtime_zone pointers; /* The pointers that may lead to a global with pointer bounds. */
    struct runtime_zone ranges;   /* Where those globals and the runtime_texts lie. */
    struct runtime_zone everything;
    struct runtime_zone results; /* All results, once there has been an input_call. */
    /* Memory with no poison, where loops' accesses last lay. They take turns at these. */
    struct runtime_zone valid_ranges[VALID_RANGE_COUNT];
    struct input_call input_calls[INPUT_CALL_COUNT];
    uint64_t inferred;            /* The manifest entry that the report in progress guesses at. */
    uint64_t advised;             /* The last one that the user was told of. */
    uint64_t reporter;            /* The thread that makes a report, or 0. */
    uint64_t hardware, page_size; /* AT_HWCAP and AT_PAGESZ */
    uint64_t calls_are_wrapped;   /* Whether ASan tests the ranges given to libc for poison. */
    uint64_t has_other_allocator, has_compiled_asan;
    struct stand_in_choice choices[STAND_IN_COUNT];
    struct fork_locks fork;
    struct held_limits limits;
    uint64_t execs[EXEC_COUNT]; /* libc's own functions. */
    uint64_t imports[IMPORT_COUNT];
    uint64_t preinit; /* The one entry of the new DT_PREINIT_ARRAY, or musl's DT_INIT_ARRAY. */
    uint64_t loaded;  /* Takes the result of runtime_load(), when the loader calls it. */
};

/* The first bytes of a runtime's image. Addresses are link-time ones; 0 stands for none. */
struct runtime_config {
    /* Filled by the rewriter. */
    int64_t state_distance; /* From here to struct runtime_state. */
    uint64_t self;          /* The address of this structure, which gives the load bias. */
    uint64_t manifest, entry_count, sorted_count; /* The lent entries follow the sorted ones. */
    uint64_t bounds_checks, bounds_zones, bounds_count;
    uint64_t texts, text_count, text_name; /* The last is an offset, as a manifest entry's is. */
    uint64_t thread_locals, thread_local_count; /* By start. */
    uint64_t stubs, stub_shift;
    uint64_t image_start, least_redzone;
    uint64_t workspace;                 /* Zeroed memory, as much as the runtime's row asks for. */
    uint64_t window_start, window_size; /* For SHADOW_WINDOW. */
    uint64_t relro_start, relro_size;   /* Moved objects to write-protect. */
    uint64_t dynamic_start, dynamic_size; /* Likewise a dynamic section that has left RELRO. */
    uint64_t preinit_array, preinit_count, init, fini; /* The input's own, to call in turn. */
    uint64_t own_options;                              /* The input's __asan_default_options. */
    uint64_t on_death;                                 /* libFuzzer's, which saves its input. */
    uint64_t is_library, has_strict_loads;
    uint64_t poisons_itself; /* The input calls on ASan to poison memory. */
    uint64_t page_size;
    /* For runtime_load(). Globals that now lie below `copied_end` have first values to copy. */
    uint64_t copied_end, rodata_start, rodata_size, rodata_is_executable, entry_point;

    /* Filled by runtime/image.ld, as offsets from here. */
    uint32_t start, finish, check;
    uint32_t dlopen, default_options, start_program;
    uint32_t allocator[4]; /* In the order of their imports. */
    uint32_t load, enter;
    uint32_t unwind_start, unwind_size; /* The image's own .eh_frame, which ends it. */
};
_Static_assert(offsetof(struct runtime_config, start) == CONFIG_REWRITER_SIZE, "see image.ld");
#endif

#endif
