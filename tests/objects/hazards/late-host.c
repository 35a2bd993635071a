/* Knows nothing of C++, and runs a plugin that throws. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *plugin = dlopen(argv[argc - 1], RTLD_NOW);
    if (!plugin) {
        puts(dlerror());
        return 1;
    }
    ((void (*)(void))dlsym(plugin, "run"))();
    return dlclose(plugin);
}
