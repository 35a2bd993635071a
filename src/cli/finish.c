/* Printing a command's outcome: reports to stdout, diagnostics to stderr. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/cli.h"

static struct postsan_render_options render_options(const struct invocation *call, FILE *to)
{
    struct postsan_render_options options = {.size = sizeof options, .format = call->format};
    struct winsize window;
    if (isatty(fileno(to))) {
        const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
        options.colour = !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
        if (!ioctl(fileno(to), TIOCGWINSZ, &window))
            options.columns = window.ws_col;
    }
    return options;
}

int cli_flush(void)
{
    if (!fflush(stdout) && !ferror(stdout))
        return EXIT_FINE;
    fprintf(stderr, "postsan: cannot write the report: %s\n", strerror(errno));
    return EXIT_TROUBLE;
}

int cli_finish(struct invocation *call, int status, const postsan_report *report)
{
    const char *text = "", *warning;
    FILE *to = call->reports_to_stderr ? stderr : stdout;
    struct postsan_render_options options = render_options(call, to);
    if (!status && report)
        status = postsan_report_render(call->job, report, &options, &text);
    cli_progress_end(call);
    for (size_t i = 0; (warning = postsan_job_warning(call->job, i)) != NULL; i++)
        fprintf(stderr, "postsan: warning: %s\n", warning);
    if (status) {
        fprintf(stderr, "postsan: %s\n", postsan_job_error(call->job));
        return EXIT_TROUBLE;
    }
    fputs(text, to);
    if (cli_flush())
        return EXIT_TROUBLE;
    if (!report)
        return EXIT_FINE;
    if (postsan_report_failures(report))
        return EXIT_TROUBLE;
    return postsan_report_findings(report) ? EXIT_FINDING : EXIT_FINE;
}
