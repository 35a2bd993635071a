/* The back end for AddressSanitizer's own library. */
#include "runtime/runtime.h"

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

const char *runtime_default_options(void);

/* Exported from an executable as __asan_default_options, which ASAN_OPTIONS overrides. */
const char *runtime_default_options(void)
{
    return ASAN_DEFAULT_OPTIONS;
}

const bool backend_sees_calls = true;

/* ASan names at most four globals near an address, the last registered first. Going downward puts
 * the one that the address follows at the head. */
static struct descriptor *descriptor_of(const struct manifest_entry *entry)
{
    struct descriptor *descriptors = runtime_at(runtime_config.workspace);
    return descriptors + (runtime_config.entry_count - 1) - (entry - runtime_entries());
}

/* To register or unregister, ASan needs whole granules, and poisons all that follows `size`. It
 * reads the same descriptors for a report, and by then they may be exact. */
static void describe_globals(bool in_granules)
{
    struct location *location =
        (struct location *)((struct descriptor *)runtime_at(runtime_config.workspace) +
                            runtime_config.entry_count);
    EACH_ENTRY(e) {
        uint64_t slack = in_granules ? e->address % SHADOW_GRANULE : 0;
        uint64_t whole = slack + e->size + e->redzone;
        whole += in_granules ? -whole % SHADOW_GRANULE : 0;
        *location = (struct location){runtime_string(e->source), e->line, 0};
        *descriptor_of(e) = (struct descriptor){
            .beg = runtime_bias() + e->address - slack,
            .size = e->redzone ? slack + e->size : whole,
            .size_with_redzone = whole,
            .name = runtime_string(e->name),
            .module_name = *runtime_string(e->source) ? runtime_string(e->source) : "<unknown>",
            .location = e->line ? location : NULL,
            .odr_indicator = UINT64_MAX, /* Private: another module may define the same name. */
        };
        location++;
    }
}

/* A report by one of ASan's own wrappers has not been through backend_report(). */
static void after_report(const char *text)
{
    (void)text;
    const struct violation violation = {
        .address = IMPORTED(uint64_t(*)(void), IMPORT_ASAN_GET_REPORT_ADDRESS)()};
    const struct manifest_entry *inferred = runtime_pointer(runtime_state()->inferred);
    runtime_advise(inferred ? inferred : runtime_inferred_global(&violation));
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

void backend_poison(void)
{
    IMPORTED(void (*)(void), IMPORT_ASAN_INIT)();
    runtime_state()->window =
        (struct runtime_window){0, UINT64_C(1) << ADDRESS_BITS, SHADOW_OFFSET};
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

void backend_unpoison(void)
{
    registration unregister = IMPORTED(registration, IMPORT_ASAN_UNREGISTER_GLOBALS);
    describe_globals(true);
    if (runtime_config.entry_count)
        unregister(runtime_at(runtime_config.workspace), runtime_config.entry_count);
}

/* Makes ASan name the overflowed global, and not the neighbour that holds the address. */
static void single_out(const struct manifest_entry *global, uint64_t address)
{
    EACH_ENTRY(entry)
        if (entry != global)
            descriptor_of(entry)->beg = descriptor_of(entry)->size_with_redzone = 0;
    struct descriptor *descriptor = descriptor_of(global);
    if (address >= descriptor->beg)
        descriptor->size_with_redzone = address - descriptor->beg + 1;
}

/* ASan tells the kind of error from the shadow, where a broken bound leaves no mark. Nor does a
 * redzone that ends with its first granule, as ASan looks at the one after a partial granule. */
void backend_report(const struct violation *violation)
{
    typedef void (*reporter)(uint64_t pc, uint64_t frame_pointer, uint64_t stack_pointer,
                             uint64_t address, int writes, uint64_t size, uint32_t experiment);
    const struct check_frame *frame = violation->frame;
    const struct manifest_entry *inferred = runtime_inferred_global(violation);
    volatile uint8_t *shadow =
        runtime_pointer(SHADOW_OFFSET + (violation->address >> SHADOW_SCALE));
    const uint8_t before = *shadow;
    const bool is_ours = violation->global || runtime_nearest_global(violation->address);
    if (runtime_config.is_library)
        runtime_advise(inferred);
    runtime_state()->inferred = (uint64_t)inferred;
    if (violation->global)
        single_out(violation->global, violation->address);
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
