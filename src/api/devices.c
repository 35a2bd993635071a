#include "postsan/devices.h"

#include "api/api.h"
#include "report/devices.h"

struct devices_call {
    const char *path;
    const struct postsan_devices_options *options;
    postsan_report **report;
};

static void warn_of(struct context *ctx, const struct devices *devices, size_t index,
                    const char *warning)
{
    const struct device_image *image = &devices->images.at[index];
    if (warning)
        context_warn(ctx, "%s: image %zu (%s): %s", image->member ? image->member : devices->path,
                     index, image->target, warning);
}

static int list_devices(struct context *ctx, void *argument)
{
    const struct devices_call *call = argument;
    struct postsan_devices_options options;
    const struct file *file;
    struct devices *devices = NEW(ctx, struct devices, 1);
    TRY(api_read_options(ctx, call->options, &options, sizeof options));
    TRY(file_open(ctx, call->path, &file));
    TRY(devices_of_file(ctx, file, devices));
    for (size_t i = 0; i < devices->images.count; i++) {
        warn_of(ctx, devices, i, device_xnack_warning(ctx, &devices->images.at[i]));
        warn_of(ctx, devices, i, device_handler_warning(ctx, &devices->images.at[i]));
    }
    *call->report = api_report(ctx, &devices_view, devices);
    (*call->report)->failures = devices->failures.count;
    return 0;
}

int postsan_devices(postsan_job *job, const char *path,
                    const struct postsan_devices_options *options, postsan_report **report)
{
    return context_run(job->ctx, list_devices, &(struct devices_call){path, options, report});
}
