#include "cli/cli.h"
#include "postsan/devices.h"

static int run(struct invocation *call)
{
    static const struct option table[] = {CLI_COMMON_OPTIONS};
    cli_next_option(call, "", table);
    if (call->argc - optind != 1)
        cli_usage_error(call, "name one file");
    postsan_report *report = NULL;
    int status = postsan_devices(call->job, call->argv[optind], NULL, &report);
    return cli_finish(call, status, report);
}

const struct command command_devices = {
    .name = "devices",
    .summary = "List embedded GPU images and their sanitizer state",
    .help =
        "Usage: postsan devices [OPTIONS] FILE\n"
        "\n"
        "Lists the images in FILE's offload bundles, NVIDIA fatbins and LLVM offload binaries.\n"
        "FILE may be a package, such as a wheel, a tarball or a static archive.\n"
        "Warns of AMDGPU code that has ASan but is not built for xnack+, or that calls\n"
        "sanitizer handlers which nothing defines.\n"
        "\n"
        "Options:\n"
        "  --format text|json  The form of the report\n"
        "\n"
        "Example:\n"
        "  postsan devices /opt/rocm/lib/librocrand.so\n",
    .run = run,
};
