/* The calls that start and end MPI, and the one by which a program steers its profiler. */
#include "clocks.h"
#include "communicators.h"

static int end_start(lp_call call, int result) {
    if (result != MPI_SUCCESS || !call.is_outermost)
        return lp_call_end(call, result);
    if (call.counts)
        lp_world_start();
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
    lp_call_expect_callbacks(call);
    int result = lp_real.Finalize();
    if (call.counts && result == MPI_SUCCESS)
        lp_world_finish();
    return lp_call_end(call, result);
}
LP_ALSO_AS_PMPI(Finalize);

#if MPI_VERSION >= 4
int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session) {
    lp_call call = lp_call_enter();
    int result = lp_real.Session_init(info, handler, session);
    if (call.counts && result == MPI_SUCCESS)
        lp_session_start(*session);
    return lp_call_end(call, result);
}
LP_ALSO_AS_PMPI(Session_init);

int MPI_Session_finalize(MPI_Session *session) {
    lp_call call = lp_call_enter();
    if (call.counts && session)
        lp_session_finish(*session);
    return lp_call_end(call, lp_real.Session_finalize(session));
}
LP_ALSO_AS_PMPI(Session_finalize);
#endif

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
