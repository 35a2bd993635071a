/* host [PLUGIN [deep]]: calls `work`, the plugin's or its own. It exchanges blocks with a plugin
 * that has `trade`, and with the allocator that dlsym finds in the C library. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int work(void) __attribute__((weak));

const char *whose(void)
{
    return "the host's";
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return work();
    void *plugin = dlopen(argv[1], RTLD_LAZY | (argc > 2 ? RTLD_DEEPBIND : 0));
    if (!plugin)
        return puts(dlerror());
    char *(*trade)(char *) = (char *(*)(char *))dlsym(plugin, "trade");
    if (trade) {
        char *text = trade(strdup("given"));
        puts(text);
        free(text);
        ((void (*)(void *))dlsym(dlopen("libc.so.6", RTLD_LAZY), "free"))(malloc(5));
    }
    return ((int (*)(void))dlsym(plugin, "work"))();
}
