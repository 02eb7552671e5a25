/* Loads plug-ins, and has no client of its own.
 *
 *   nest OUTER INNER [MODULE]    runs the second inside the first, on threads and in a child
 *   reload PLUG_IN...            loads, runs and unloads each on a thread that outlives it, and
 *                                prints how many were not loaded afresh */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int entry(void (*inside)(void));

static entry *outer, *inner;

static void *load(const char *path) {
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!module) {
        puts(dlerror());
        exit(1);
    }
    return module;
}

static entry *entry_of(void *module) {
    return (entry *)dlsym(module, "run");
}

static void run_inner(void) {
    inner(NULL);
}

static void *nest(void *result) {
    for (int i = 0; i < 10; i++)
        outer(run_inner);
    return result;
}

static void *reload(void *argument) {
    int stale = 0;
    for (char **paths = argument; *paths; paths++) {
        void *module = load(*paths);
        stale += entry_of(module)(NULL) != 1;
        dlclose(module);
    }
    printf("%d", stale);
    return NULL;
}

static void on_thread(void *(*work)(void *), void *argument) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, argument);
    pthread_join(thread, NULL);
}

int main(int count, char **words) {
    if (strcmp(words[1], "reload") == 0) {
        on_thread(reload, words + 2);
        return 0;
    }
    if (count > 4)
        load(words[4]);
    /* The one that is called first is not the one that was loaded first. */
    inner = entry_of(load(words[3]));
    outer = entry_of(load(words[2]));
    nest(NULL);
    on_thread(nest, NULL);
    int status = 0;
    pid_t child = fork();
    if (child)
        waitpid(child, &status, 0);
    else
        nest(NULL);
    return status != 0;
}
