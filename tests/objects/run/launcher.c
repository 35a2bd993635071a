/* launcher HELPER COMMAND...: runs the command through libpostsan, as a child. */
#include <postsan/run.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
    postsan_job *job = postsan_job_new();
    const struct postsan_run_options options = {.size = sizeof options, .helper = argv[1]};
    const struct postsan_launch *launch;
    postsan_report *report;
    pid_t child;
    int status = 0;
    if (argc < 3 ||
        postsan_run(job, (const char *const *)argv + 2, NULL, &options, &launch, &report)) {
        fprintf(stderr, "%s\n", postsan_job_error(job));
        return 2;
    }
    if (posix_spawn(&child, launch->path, NULL, NULL, launch->arguments, launch->environment) ||
        waitpid(child, &status, 0) < 0)
        return 3;
    postsan_job_free(job);
    printf("the child ended with %d\n", WEXITSTATUS(status));
    return 0;
}
