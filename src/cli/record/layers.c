#include "cli/record/layers.h"

#include "os/os.h"
#include "os/tools/executables.h"
#include "os/tools/files.h"
#include "os/tools/system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A folder whose libgomp.so.1 is a link to libomp, for as long as this program runs. */
static char gomp_folder[LP_PATH_SIZE], gomp_link[LP_PATH_SIZE + 16];

static void put_first(const char *variable, const char *value) {
    const char *before = lp_os_environment(variable);
    char *joined;
    lp_require_memory(asprintf(&joined, "%s%s%s", value, before ? ":" : "", before ? before : "") >=
                      0);
    lp_require_memory(setenv(variable, joined, 1) == 0);
    free(joined);
}

static bool find_in(const char *folder, size_t folder_size, const char *name,
                    char path[LP_PATH_SIZE]) {
    char candidate[2 * LP_PATH_SIZE];
    (void)snprintf(candidate, sizeof candidate, "%.*s/%s", (int)folder_size, folder, name);
    return lp_os_resolve(candidate, path);
}

/* Where it is installed, or else where it is built. */
static bool find_own_library(const char *name, char path[LP_PATH_SIZE]) {
    char self[LP_PATH_SIZE], installed[LP_PATH_SIZE];
    if (!lp_os_own_path(self))
        return false;
    size_t folder_size = (size_t)(strrchr(self, '/') - self);
    (void)snprintf(installed, sizeof installed, "%s/%s", LP_LIBRARIES_FROM_PROGRAM, name);
    return find_in(self, folder_size, installed, path) || find_in(self, folder_size, name, path);
}

/* The dynamic linker splits LD_PRELOAD at spaces too, but not LD_LIBRARY_PATH. */
static void preload(char *path) {
    char *name = strrchr(path, '/') + 1;
    if (strchr(path, ':') || strchr(name, ' '))
        lp_fail("cannot load %s, since the dynamic linker would split that path", path);
    bool has_space = strchr(path, ' ') != NULL;
    put_first("LD_PRELOAD", has_space ? name : path);
    name[-1] = '\0';
    if (has_space)
        put_first("LD_LIBRARY_PATH", path);
}

static void load_mpi_layer(void) {
    const char *named = lp_os_environment("LAPSE_MPI_LIBRARY");
    char path[LP_PATH_SIZE];
    if (named && !lp_os_resolve(named, path))
        lp_fail("LAPSE_MPI_LIBRARY: cannot use %s: %s", named, strerror(errno));
    if (!named && !find_own_library("liblapse-mpi.so", path))
        lp_fail("--mpi: the MPI layer is not installed. Build it for your MPI with `make -f "
                "PREFIX/share/lapse/mpi/Makefile`, and name it in LAPSE_MPI_LIBRARY");
    preload(path);
}

static bool find_libomp(char path[LP_PATH_SIZE]) {
    static const char *const usual[] = {"/usr/lib/*-linux-gnu/libomp.so.5", "/usr/lib64/libomp.so",
                                        "/usr/local/lib/libomp.so", "/usr/lib/libomp.so",
                                        "/usr/lib/llvm-*/lib/libomp.so.5"};
    const char *named = lp_os_environment("LAPSE_LIBOMP");
    if (named && strcmp(named, "none") == 0)
        return false;
    if (named && !lp_os_resolve(named, path))
        lp_fail("LAPSE_LIBOMP: cannot use %s: %s", named, strerror(errno));
    bool is_found = named != NULL;
    for (const char *list = lp_os_environment("LD_LIBRARY_PATH"); !is_found && list && *list;) {
        size_t size = strcspn(list, ":");
        is_found =
            find_in(list, size, "libomp.so.5", path) || find_in(list, size, "libomp.so", path);
        list += size + (list[size] == ':');
    }
    for (size_t i = 0; !is_found && i < sizeof usual / sizeof *usual; i++)
        is_found = lp_os_find_last(usual[i], path);
    return is_found;
}

static void remove_gomp_folder(void) {
    (void)remove(gomp_link);
    (void)remove(gomp_folder);
}

/* Preloading libomp would not do: libgomp would still start, and with OMP_PROC_BIND it binds the
 * main thread to one core, which is then all that libomp sees. If this fails, the tool finds itself
 * beside libgomp and says so. */
static void put_libomp_in_place_of_libgomp(void) {
    const char *temporary = lp_os_environment("TMPDIR");
    char libomp[LP_PATH_SIZE];
    (void)snprintf(gomp_folder, sizeof gomp_folder, "%s/lapse-gomp-XXXXXX",
                   temporary && *temporary == '/' ? temporary : "/tmp");
    if (!find_libomp(libomp) || !lp_os_make_unique_folder(gomp_folder))
        return;
    (void)snprintf(gomp_link, sizeof gomp_link, "%s/libgomp.so.1", gomp_folder);
    lp_require_memory(atexit(remove_gomp_folder) == 0);
    if (lp_os_make_link(gomp_link, libomp))
        put_first("LD_LIBRARY_PATH", gomp_folder);
}

void lp_load_layers(const lp_arguments *arguments) {
    if (lp_option_given(arguments, "mpi"))
        load_mpi_layer();
    if (!lp_option_given(arguments, "openmp"))
        return;
    char path[LP_PATH_SIZE];
    if (!find_own_library("liblapse-openmp.so", path))
        lp_fail("--openmp: this Lapse was built without the OpenMP tool, which needs omp-tools.h "
                "from LLVM's libomp");
    preload(path);
    unsetenv("OMP_TOOL");
}

/* AddressSanitizer would end a program in which it is not the first library. */
static void preload_before_sanitizer(char *path) {
    static bool has_warned;
    preload(path);
    if (!has_warned)
        put_first("ASAN_OPTIONS", "verify_asan_link_order=0");
    has_warned = true;
}

void lp_load_timer_agent(void) {
    char path[LP_PATH_SIZE];
    if (!find_own_library("liblapse-timer.so", path)) {
        lp_notify("liblapse-timer.so is not installed, so only instrumented programs are sampled");
        return;
    }
    preload_before_sanitizer(path);
}

static void load_interposer(const char *flag, const char *library) {
    char path[LP_PATH_SIZE];
    if (!find_own_library(library, path))
        lp_fail("%s: %s is not installed", flag, library);
    preload_before_sanitizer(path);
}

/* Vulkan's loader takes every layer whose manifest it finds in the folders for shared data. */
static void load_gpu_layer(void) {
    char library[LP_PATH_SIZE], manifests[LP_PATH_SIZE];
    if (!find_own_library("liblapse-gpu.so", library) || !find_own_library("lapse-gpu", manifests))
        lp_fail("--gpu: this Lapse was built without its GPU layer, which needs Vulkan's headers");
    lp_require_memory(setenv("NVTX_INJECTION64_PATH", library, 1) == 0);
    if (!lp_os_environment("XDG_DATA_DIRS"))
        put_first("XDG_DATA_DIRS", "/usr/local/share:/usr/share");
    put_first("XDG_DATA_DIRS", manifests);
    preload_before_sanitizer(library);
}

void lp_load_interposers(const lp_settings *settings, const char *program) {
    const bool records_gpu = settings->records_gpu || settings->takes_gpu_images;
    if (!settings->records_heap && !settings->records_locks && !records_gpu)
        return;
    if (records_gpu)
        load_gpu_layer();
    if (settings->records_locks)
        load_interposer("--locks", "liblapse-locks.so");
    if (settings->records_heap)
        load_interposer("--heap", "liblapse-heap.so");
    lp_preloading preloading = lp_os_preloading_of(program);
    if (preloading != LP_TAKES_PRELOADS)
        lp_notify("%s is %s, so no library can be preloaded to record its %s", program,
                  preloading == LP_IS_STATIC ? "linked statically"
                                             : "setuid or otherwise privileged",
                  settings->records_locks  ? settings->records_heap ? "heap and locks" : "locks"
                  : settings->records_heap ? "heap"
                                           : "GPU work");
}

void lp_replace_libgomp(const lp_arguments *arguments) {
    if (lp_option_given(arguments, "openmp"))
        put_libomp_in_place_of_libgomp();
}
