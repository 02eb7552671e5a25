#include "calls.h"

#include "../layer/client.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#ifdef OPEN_MPI
#define IS_FOR_OPEN_MPI true
#else
#define IS_FOR_OPEN_MPI false
#endif

#define SETUP_SITE .color = 0x8a8f98, .flags = LAPSE_SITE_WAITS
#define QUICK_SITE .color = 0xd9a441
#define WAIT_SITE .color = 0xd4573d, .flags = LAPSE_SITE_WAITS
#define COLLECTIVE_SITE .color = 0xb8487a, .flags = LAPSE_SITE_WAITS

static lapse_site sites[LP_CALL_COUNT] = {
#define LP_CALL(call, kind) {.name = "MPI_" #call, .function = "MPI_" #call, kind##_SITE},
#include "calls.def"
};

lp_real_calls lp_real;
const lapse_client *lp_client;
static bool is_foreign; /* every call is then passed straight on */
static _Thread_local bool is_inside;

/* Open MPI's handles are addresses of its own objects, and those of MPICH and its kin are ints. The
 * former are wide enough to pass the latter on unread. */
static bool fits_program(void) {
    Dl_info real;
    void *library = dladdr(*(void **)&lp_real.Init, &real)
                        ? dlopen(real.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                        : NULL;
    bool is_open_mpi = library && dlsym(library, "ompi_mpi_comm_world");
    if (!library || is_open_mpi == IS_FOR_OPEN_MPI)
        return true;
    (void)fprintf(stderr,
                  "lapse: %s: the MPI layer was built for another MPI than %s. Build it with "
                  "`make -f PREFIX/share/lapse/mpi/Makefile`, and name it in LAPSE_MPI_LIBRARY\n",
                  is_open_mpi ? "cannot run" : "not recording MPI", real.dli_fname);
    if (is_open_mpi)
        _exit(2);
    return false;
}

/* Not in a constructor: the shells and launchers that inherit LD_PRELOAD should get no client. */
static void connect_layer(void) {
#define LP_CALL(name, kind) *(void **)&lp_real.name = dlsym(RTLD_NEXT, "PMPI_" #name);
#include "calls.def"
    is_foreign = !fits_program();
    lp_client = is_foreign ? NULL : lp_find_client();
}

lp_call lp_call_enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, connect_layer);
    lp_call call = {.is_outermost = !is_inside && !is_foreign, .counts = !is_inside && lp_client};
    is_inside = true;
    return call;
}

lp_call lp_call_begin(lp_call_id id) {
    lp_call call = lp_call_enter();
    if (call.counts)
        call.zone = lp_client->begin(&sites[id]);
    return call;
}

void lp_call_expect_callbacks(lp_call call) {
    is_inside = !call.is_outermost;
}

int lp_call_end(lp_call call, int result) {
    if (call.zone)
        lp_client->end(call.zone);
    is_inside = !call.is_outermost;
    return result;
}

int lp_poll_end(lp_call call, int result, bool found) {
    if (call.zone && !found)
        lp_client->discard(call.zone);
    return lp_call_end(call, result);
}

int64_t lp_bytes_of(int64_t count, MPI_Datatype type) {
    MPI_Count size;
    bool is_known = count > 0 && type != MPI_DATATYPE_NULL &&
                    PMPI_Type_size_x(type, &size) == MPI_SUCCESS && size > 0;
    return is_known ? count * (int64_t)size : 0;
}
