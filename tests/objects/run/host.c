/* host STEP...: opens plugins, calls them, and prints what a program can know of itself. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/rseq.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

static void *plugin;
static volatile sig_atomic_t child_signals;
int own_heap_at(int index);

static void count_signal(int number)
{
    child_signals += number == SIGCHLD;
}

__attribute__((noinline)) int own_heap_at(int index)
{
    volatile char *block = calloc(4, 1);
    block[index] = 1; /* own line */
    free((void *)block);
    return 0;
}

static void opened(void *handle)
{
    char origin[4096] = "";
    struct link_map *map = NULL;
    if (!handle || dlinfo(handle, RTLD_DI_ORIGIN, origin) ||
        dlinfo(handle, RTLD_DI_LINKMAP, &map)) {
        printf("not opened: %s\n", dlerror());
        return;
    }
    printf("opened %s from %s%s\n", map->l_name, origin, handle == plugin ? " again" : "");
    plugin = handle;
}

static void open_from_memory(const char *path)
{
    char name[32];
    int from = open(path, O_RDONLY), to = memfd_create("plugin", MFD_CLOEXEC);
    sendfile(to, from, NULL, 1 << 30);
    close(from);
    snprintf(name, sizeof name, "/proc/self/fd/%d", to);
    opened(dlopen(name, RTLD_NOW));
}

static void print_file(const char *path)
{
    FILE *file = fopen(path, "r");
    for (int letter; file && (letter = getc(file)) != EOF;)
        putchar(letter ? letter : ' ');
    if (file)
        fclose(file);
}

static void describe_self(char **environment)
{
    char path[4096] = "";
    Dl_info info;
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0 || !dladdr((void *)opened, &info))
        exit(3);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    printf("%s %s %s\n", path, info.dli_fname, (const char *)getauxval(AT_EXECFN));
    print_file("/proc/self/comm");
    print_file("/proc/self/cmdline");
    for (; *environment; environment++)
        if (strncmp(*environment, "_=", 2) != 0)
            puts(*environment);
    const ElfW(auxv_t) *entry = (const void *)(environment + 1);
    while (entry->a_type != AT_NULL && entry->a_type != AT_PAGESZ)
        entry++;
    printf("page %lu, heap grows: %d\n", entry->a_un.a_val, (intptr_t)sbrk(1 << 20) != -1);
    printf("restartable sequences: %u\n", __rseq_size);
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        if (sigismember(&blocked, number) || action.sa_handler == SIG_IGN)
            printf("signal %d is held or ignored\n", number);
    }
    for (int descriptor = 0; descriptor < 100; descriptor++)
        if (fcntl(descriptor, F_GETFD) >= 0)
            printf("descriptor %d\n", descriptor);
    printf("children: %d signals, %s\n", child_signals,
           waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD ? "none" : "some");
}

static void take_step(const char *step, const char *value, char **environment)
{
    int number = (int)strtol(value, NULL, 10);
    if (!strcmp(step, "open"))
        opened(dlopen(value, RTLD_NOW));
    else if (!strcmp(step, "open-apart"))
        opened(dlmopen(LM_ID_NEWLM, value, RTLD_NOW));
    else if (!strcmp(step, "open-memory"))
        open_from_memory(value);
    else if (!strcmp(step, "open-nested"))
        opened(((void *(*)(const char *))dlsym(plugin, "open_library"))(value));
    else if (!strcmp(step, "name"))
        puts(((const char *(*)(void))dlsym(plugin, "own_name"))());
    else if (!strcmp(step, "close") && plugin)
        dlclose(plugin), plugin = NULL;
    else if (!strcmp(step, "shut"))
        close(number);
    else if (!strcmp(step, "self"))
        describe_self(environment);
    else if (!strcmp(step, "shell"))
        printf("status %d\n", system(value)); // NOLINT(cert-env33-c): the test wants a child.
    else if (!strcmp(step, "own"))
        own_heap_at(number);
    else
        printf("%s: %d\n", step, ((int (*)(int))dlsym(plugin, step))(number));
}

int main(int argc, char **argv, char **environment)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGCHLD, count_signal);
    for (int i = 1; i < argc; i++) {
        size_t length = strcspn(argv[i], "=");
        char *step = strndup(argv[i], length);
        take_step(step, argv[i] + length + (argv[i][length] == '='), environment);
        free(step);
    }
    return 0;
}
