/* Layouts saved as JSON: shown, and compared with the sound one that saved-layout.sh leaves. */
#include "harness.h"
#include "inspect/load_json.h"
#include "postsan/layout.h"

int fuzz_target(const struct trial *trial)
{
    const struct postsan_layout_options options = {.size = sizeof options, .globals = 1};
    const char *path = trial->input->path;
    postsan_report *report;
    if (!layout_is_saved(trial->input))
        return 0;
    TRY(fuzz_render(trial, postsan_layout(trial->job, path, &options, &report), &report));
    return fuzz_render(trial, postsan_diff(trial->job, "baseline.json", path, NULL, &report),
                       &report);
}
