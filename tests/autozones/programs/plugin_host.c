/* A program that knows nothing of Lapse, so glibc's empty hooks are loaded first. */
#include <dlfcn.h>
#include <stddef.h>

int main(int count, char **arguments) {
    void *plugin = count > 1 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    if (!plugin)
        return 1;
    ((void (*)(void))dlsym(plugin, "run_plugin"))();
    return dlclose(plugin);
}
