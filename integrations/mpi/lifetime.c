/* The calls that start and end MPI, and the one by which a program steers its profiler. */
#include "clocks.h"
#include "messages.h"

static int end_start(lp_call call, int result) {
    if (result != MPI_SUCCESS || !call.is_outermost)
        return lp_call_end(call, result);
    if (call.counts) {
        int rank;
        PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
        lp_client->set_rank(rank);
        lp_messages_start();
    }
    lp_clocks_start();
    return lp_call_end(call, result);
}

int MPI_Init(int *count, char ***words) {
    lp_call call = lp_call_begin(LP_MPI_Init);
    return end_start(call, lp_real.Init(count, words));
}
LP_ALSO_AS_PMPI(Init);

int MPI_Init_thread(int *count, char ***words, int required, int *provided) {
    lp_call call = lp_call_begin(LP_MPI_Init_thread);
    return end_start(call, lp_real.Init_thread(count, words, required, provided));
}
LP_ALSO_AS_PMPI(Init_thread);

int MPI_Finalize(void) {
    lp_call call = lp_call_begin(LP_MPI_Finalize);
    if (call.is_outermost)
        lp_clocks_finish();
    return lp_call_end(call, lp_real.Finalize());
}
LP_ALSO_AS_PMPI(Finalize);

/* The launcher is about to kill every rank, and this one has the story of why. */
int MPI_Abort(MPI_Comm communicator, int status) {
    lp_call call = lp_call_begin(LP_MPI_Abort);
    if (call.counts)
        lp_client->flush();
    return lp_call_end(call, lp_real.Abort(communicator, status));
}
LP_ALSO_AS_PMPI(Abort);

/* The levels are those of the standard. */
int MPI_Pcontrol(const int level, ...) {
    lp_call call = lp_call_enter();
    if (call.counts && level == 0)
        lp_client->suspend();
    else if (call.counts && level == 1)
        lp_client->resume();
    else if (call.counts && level == 2)
        lp_client->flush();
    return lp_call_end(call, lp_real.Pcontrol(level));
}
LP_ALSO_AS_PMPI(Pcontrol);
