/* Registers the globals with AddressSanitizer, and reports through it. */
#include <asm/unistd.h>
#include <linux/auxvec.h>

#include "runtime/line.h"
#include "runtime/shadow/shadow.h"

#if defined __x86_64__
#define SHADOW_OFFSET 0x7fff8000
#define ADDRESS_BITS 47
#elif defined __aarch64__
#define SHADOW_OFFSET (UINT64_C(1) << 36)
#define ADDRESS_BITS 48
#endif

#define GLOBAL_REDZONE 0xf9

/* struct __asan_global, and the source location that it may point to. */
struct descriptor {
    uint64_t beg, size, size_with_redzone;
    const char *name, *module_name;
    uint64_t has_dynamic_init;
    const struct location *location;
    uint64_t odr_indicator;
};

struct location {
    const char *file;
    uint32_t line, column;
};

_Static_assert(sizeof(struct descriptor) + sizeof(struct location) == ASAN_WORKSPACE_PER_ENTRY, "");

typedef void (*registration)(const struct descriptor *descriptors, uint64_t count);
typedef void (*callback_setter)(void (*callback)(const char *report));

/* ASan names at most four globals near an address, the last registered first. Going downward puts
 * the one that the address follows at the head. */
static struct descriptor *descriptor_of(const struct manifest_entry *entry)
{
    struct descriptor *descriptors = runtime_at(runtime_config.workspace);
    return descriptors + (runtime_config.entry_count - 1) - (entry - runtime_entries());
}

/* To register or unregister, ASan needs whole granules, and poisons all that follows `size`. It
 * reads the same descriptors for a report, and by then they may be exact. */
static struct descriptor describe(const struct manifest_entry *e, bool in_granules)
{
    uint64_t slack = in_granules ? e->address % SHADOW_GRANULE : 0;
    uint64_t whole = slack + e->size + e->redzone;
    whole += in_granules ? -whole % SHADOW_GRANULE : 0;
    return (struct descriptor){
        .beg = runtime_bias() + e->address - slack,
        .size = e->redzone ? slack + e->size : whole,
        .size_with_redzone = whole,
        .name = runtime_string(e->name),
        .module_name = *runtime_string(e->source) ? runtime_string(e->source) : "<unknown>",
        .odr_indicator = UINT64_MAX, /* Private: another module may define the same name. */
    };
}

static void describe_globals(bool in_granules)
{
    struct location *location =
        (struct location *)((struct descriptor *)runtime_at(runtime_config.workspace) +
                            runtime_config.entry_count);
    EACH_ENTRY(e) {
        *location = (struct location){runtime_string(e->source), e->line, 0};
        *descriptor_of(e) = describe(e, in_granules);
        descriptor_of(e)->location = e->line ? location : NULL;
        location++;
    }
}

/* A loop that goes on after its report would say the same again at each turn. */
static void advise_once(const struct manifest_entry *global)
{
    if (global && runtime_state()->advised != (uint64_t)global) {
        runtime_state()->advised = (uint64_t)global;
        runtime_advise(global);
    }
}

/* For a finding of the checks that rests on no inference. */
static void explain_once(uint64_t address)
{
    const struct manifest_entry *global = runtime_nearest_global(address);
    const uint64_t subject = global ? (uint64_t)global : UINT64_MAX;
    if (runtime_state()->advised != subject) {
        runtime_state()->advised = subject;
        runtime_explain_silencing(global);
    }
}

/* A report by one of ASan's own wrappers has not been through asan_report(). */
static void after_report(const char *text)
{
    (void)text;
    const struct violation violation = {
        .address = IMPORTED(uint64_t(*)(void), IMPORT_ASAN_GET_REPORT_ADDRESS)()};
    const struct manifest_entry *inferred = runtime_pointer(runtime_state()->inferred);
    inferred = inferred ? inferred : runtime_inferred_global(&violation);
    if (!inferred && runtime_state()->reporter)
        explain_once(violation.address);
    advise_once(inferred);
}

/* ASan poisons the descriptors that it is given. They lie in a writable segment, which a collector
 * may scan. */
static void unpoison_descriptors(void)
{
    uint64_t start = (uint64_t)runtime_at(runtime_config.workspace);
    volatile uint8_t *shadow = runtime_pointer(SHADOW_OFFSET + (start >> SHADOW_SCALE));
    for (uint64_t i = 0;
         i < runtime_config.entry_count * sizeof(struct descriptor) / SHADOW_GRANULE; i++)
        shadow[i] = 0;
}

void asan_poison(void)
{
    IMPORTED(void (*)(void), IMPORT_ASAN_INIT)();
    runtime_state()->hardware = IMPORTED(uint64_t(*)(uint64_t), IMPORT_GETAUXVAL)(AT_HWCAP);
    runtime_state()->calls_are_wrapped = true;
    open_window(0, UINT64_C(1) << ADDRESS_BITS, SHADOW_OFFSET);
    describe_globals(true);
    registration enrol = IMPORTED(registration, IMPORT_ASAN_REGISTER_GLOBALS);
    if (runtime_config.entry_count)
        enrol(runtime_at(runtime_config.workspace), runtime_config.entry_count);
    unpoison_descriptors();
    describe_globals(false);
    /* A process has one callback, and a library's would dangle after dlclose. */
    callback_setter set_callback = IMPORTED(callback_setter, IMPORT_ASAN_SET_REPORT_CALLBACK);
    if (!runtime_config.is_library)
        set_callback(after_report);
}

void asan_unpoison(void)
{
    registration unregister = IMPORTED(registration, IMPORT_ASAN_UNREGISTER_GLOBALS);
    describe_globals(true);
    if (runtime_config.entry_count)
        unregister(runtime_at(runtime_config.workspace), runtime_config.entry_count);
}

/* Makes ASan name the overflowed global, and not the neighbour that holds the address. One that is
 * not in the manifest borrows the first entry's descriptor. */
static void single_out(const struct manifest_entry *global, uint64_t address)
{
    const struct manifest_entry *first = runtime_entries();
    const bool is_listed =
        (uint64_t)global - (uint64_t)first < runtime_config.entry_count * sizeof *global;
    EACH_ENTRY(entry)
        if (entry != global)
            descriptor_of(entry)->beg = descriptor_of(entry)->size_with_redzone = 0;
    if (!runtime_config.entry_count)
        return;
    struct descriptor *descriptor = descriptor_of(is_listed ? global : first);
    if (!is_listed)
        *descriptor = describe(global, false);
    if (address >= descriptor->beg)
        descriptor->size_with_redzone = address - descriptor->beg + 1;
}

/* ASan names a global only for an address less than 64 bytes before it. */
static void name_if_far_below(const struct violation *violation)
{
    if (violation->address + 64 > runtime_bias() + violation->global->address)
        return;
    struct line line;
    line_start(&line, "postsan: the next report is of ");
    line_place(&line, violation);
    line_print(&line);
}

/* ASan tells the kind of error from the shadow, where a broken bound leaves no mark. Nor does a
 * redzone that ends with its first granule, as ASan looks at the one after a partial granule. */
static void report(const struct violation *violation)
{
    typedef void (*reporter)(uint64_t pc, uint64_t frame_pointer, uint64_t stack_pointer,
                             uint64_t address, int writes, uint64_t size, uint32_t experiment);
    const struct check_frame *frame = violation->frame;
    const struct manifest_entry *inferred = runtime_inferred_global(violation);
    volatile uint8_t *shadow =
        runtime_pointer(SHADOW_OFFSET + (violation->address >> SHADOW_SCALE));
    const uint8_t before = *shadow;
    const bool is_ours = violation->global || runtime_nearest_global(violation->address);
    /* It may have met only the mark that another thread's report had set. */
    if (!violation->global &&
        (!before || (int8_t)before > (int8_t)(violation->address % SHADOW_GRANULE)))
        return;
    if (runtime_config.is_library && !inferred)
        explain_once(violation->address);
    if (runtime_config.is_library)
        advise_once(inferred);
    runtime_state()->inferred = (uint64_t)inferred;
    if (violation->global) {
        single_out(violation->global, violation->address);
        name_if_far_below(violation);
    }
    if (is_ours)
        *shadow = GLOBAL_REDZONE;
    IMPORTED(reporter, IMPORT_ASAN_REPORT_ERROR)
    (frame->pc, frame->frame_pointer, frame->stack_pointer, violation->address, violation->writes,
     violation->size, 0);
    if (is_ours)
        *shadow = before;
    if (violation->global)
        describe_globals(false);
    runtime_state()->inferred = 0;
}

/* With halt_on_error=0 the program goes on, and must find all as it was. Reports take turns, since
 * they edit the shadow and the descriptors. One that a report's own hook provokes is dropped. */
static void report_in_turn(const struct violation *violation)
{
    uint64_t *reporter = &runtime_state()->reporter;
    const uint64_t thread = (uint64_t)runtime_syscall(__NR_gettid, 0, 0, 0, 0);
    for (uint64_t other = 0; !__atomic_compare_exchange_n(reporter, &other, thread, false,
                                                          __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
         other = 0) {
        if (other == thread)
            return;
        /* After a fork, the thread that was reporting is not there to finish. */
        if (runtime_syscall(__NR_tgkill, (uint64_t)runtime_syscall(__NR_getpid, 0, 0, 0, 0), other,
                            0, 0))
            __atomic_compare_exchange_n(reporter, &other, 0, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED);
        runtime_syscall(__NR_sched_yield, 0, 0, 0, 0);
    }
    int *error = IMPORTED(int *(*)(void), IMPORT_ERRNO)();
    const int error_before = *error;
    report(violation);
    *error = error_before;
    __atomic_store_n(reporter, 0, __ATOMIC_RELEASE);
}

void asan_report(const struct violation *violation)
{
    call_keeping_vectors(violation, report_in_turn, runtime_state()->hardware);
}
