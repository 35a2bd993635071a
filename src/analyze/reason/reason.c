#include "analyze/reason/reason.h"

static const char exact_evidence[] = "compile with -fdata-sections and link through 'postsan link'";

static const struct reason_text texts[REASON_COUNT] = {
    [REASON_NONE] = {"none", "", NULL},
    [REASON_AT_BOUNDARY] = {"boundary",
                            "an address is both one global's end and the next one's start",
                            exact_evidence},
    [REASON_USED_ACROSS] = {"used-across", "one address is used to reach several globals",
                            exact_evidence},
    [REASON_SHARED_SECTION] = {"shared-section",
                               "an address could mean any global of its input section",
                               exact_evidence},
    [REASON_ANCHOR] = {"section-anchor",
                       "code may reach it from another global of its input section",
                       exact_evidence},
    [REASON_ANCHOR_PINNED] = {"anchor-unnamed",
                              "code may reach it and unnamed data from one section anchor",
                              exact_evidence},
    [REASON_MAYBE_UNNAMED] = {"maybe-unnamed",
                              "an address could also mean unnamed data or a section's edge",
                              exact_evidence},
    [REASON_UNPROVEN] = {"unproven",
                         "an address that could mean it is not proven, so it may not move",
                         exact_evidence},
    [REASON_PINNED_GROUP] = {"pinned-group", "it is grouped with a pinned global", exact_evidence},
    [REASON_UNREACHED_BYTES] = {"unreached-bytes",
                                "bytes that may be code or data appear to refer to it", NULL},
    [REASON_RELATIVE_OFFSET] = {"relative-offset", "it holds, or is reached by, a relative offset",
                                NULL},
    [REASON_UNWIND_TABLES] = {"unwind-tables", "unwind or exception tables refer to it", NULL},
    [REASON_COMPILER_MADE] = {"compiler-made",
                              "it is a vtable, type record or guard that the C++ ABI lays out",
                              NULL},
    [REASON_STRING_TAIL] = {"string-tail",
                            "the linker may have made it the tail of a longer string", NULL},
    [REASON_OVERLAPPED] = {"overlapped", "another symbol or a relocated slot lies across its edge",
                           NULL},
    [REASON_KEPT_SECTION] = {"kept-section", "its section is kept", NULL},
    [REASON_USER_KEPT_SECTION] = {"keep-section-option", "--keep-section names its section",
                                  "drop that --keep-section"},
    [REASON_DATA_SCAN] = {"data-scan",
                          "the program scans its data, as a conservative collector does", NULL},
    [REASON_TOO_LARGE] = {"too-large", "code could not reach its new place", NULL},
    [REASON_NOT_ADDRESSED] = {"not-addressed",
                              "its address is never taken, so it needs no guard page", NULL},
    [REASON_READ_EARLY] = {"read-early",
                           "an IFUNC resolver may read it before its first value is copied in",
                           "use --runtime trap"},

    [REASON_IGNORE_LIST] = {"ignore-list", "the ignore list names it",
                            "take it off the ignore list"},
    [REASON_HAS_ASAN] = {"has-asan", "it was compiled with ASan", NULL},
    [REASON_SANITIZER_RUNTIME] = {"sanitizer-runtime", "it is part of the sanitizer runtime", NULL},

    [REASON_NO_CHECKS] = {"no-checks", "checks are off", NULL},
    [REASON_IRREGULAR] = {"irregular", "its bytes do not read as one stream of instructions", NULL},
    [REASON_READS_OWN_ADDRESS] = {"position-dependent", "it depends on its own address", NULL},
    [REASON_ADDRESS_RECORDED] = {"address-recorded",
                                 "other code or a special section holds an address inside it",
                                 NULL},
    [REASON_ODD_UNWIND] = {"unwind-record", "its unwind or exception table cannot be copied", NULL},
    [REASON_STRING_FUNCTION] =
        {"string-function",
         "it is one of the C library's string functions, which read around their operands", NULL},
    [REASON_SCALABLE] = {"scalable-access", "its SVE accesses are not checked",
                         "compile it without SVE"},
};

const struct reason_text *reason_text(enum reason reason)
{
    return &texts[reason];
}
