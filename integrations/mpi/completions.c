/* The calls that start requests, wait for them or test them. */
#include "requests.h"

#include <stdlib.h>

#define FEW_REQUESTS 16
#define MOST_LINES 16

/* The requests of one call. */
typedef struct batch {
    lp_call call;
    MPI_Request *handles;
    int count; /* 0 if they are not followed */
    lp_request **requests;
    MPI_Status *statuses; /* the program's, or ours if it wants none */
    void *allocated;
    int64_t bytes;
    unsigned lines;
    lp_request *few_requests[FEW_REQUESTS];
    MPI_Status few_statuses[FEW_REQUESTS];
} batch;

static void begin(batch *self, lp_call_id id, int count, MPI_Request *handles, MPI_Status *statuses,
                  bool ignores_statuses) {
    self->call = lp_call_begin(id);
    self->handles = handles;
    self->count = 0;
    self->statuses = statuses;
    self->allocated = NULL;
    self->bytes = self->lines = 0;
    if (!self->call.counts || count <= 0 || !handles)
        return;
    MPI_Status *own_statuses = self->few_statuses;
    self->requests = self->few_requests;
    if (count > FEW_REQUESTS) {
        self->allocated = malloc((size_t)count * (sizeof(lp_request *) + sizeof(MPI_Status)));
        if (!self->allocated)
            return;
        self->requests = self->allocated;
        own_statuses = (MPI_Status *)(void *)(self->requests + count);
    }
    if (ignores_statuses)
        self->statuses = own_statuses;
    for (; self->count < count; self->count++)
        self->requests[self->count] = lp_request_take(handles[self->count]);
}

static void describe(batch *self, const lp_message *message) {
    if (message->communicator && self->lines++ < MOST_LINES)
        lp_message_describe(self->call, message);
}

static void complete(batch *self, int index, int status_index, bool is_described) {
    if (index < 0 || index >= self->count)
        return;
    lp_message message = lp_request_complete(self->requests[index], &self->statuses[status_index]);
    if (!is_described)
        describe(self, &message);
    self->bytes += message.bytes;
}

/* For a call with several statuses, each of which has a result of its own if the call fails. */
static bool has_several_results(const batch *self, int result) {
    int kind;
    return result != MPI_SUCCESS && self->count && PMPI_Error_class(result, &kind) == MPI_SUCCESS &&
           kind == MPI_ERR_IN_STATUS;
}

/* `last` is the one that completed last, or -1. */
static void complete_all(batch *self, int result, int last) {
    bool has_failed = has_several_results(self, result);
    if (result == MPI_SUCCESS && last >= 0) {
        lp_message awaited = lp_request_outcome(self->requests[last], &self->statuses[last]);
        describe(self, &awaited);
    }
    for (int i = 0; i < self->count; i++)
        if (result == MPI_SUCCESS || (has_failed && lp_has_received(self->statuses[i].MPI_ERROR)))
            complete(self, i, i, i == last);
}

static void complete_some(batch *self, int result, const int *done, const int *indices) {
    bool has_failed = has_several_results(self, result);
    if ((result != MPI_SUCCESS && !has_failed) || *done == MPI_UNDEFINED)
        return;
    for (int i = 0; i < *done; i++)
        if (!has_failed || lp_has_received(self->statuses[i].MPI_ERROR))
            complete(self, indices[i], i, false);
}

static int end(batch *self, int result, bool found) {
    for (int i = 0; i < self->count; i++)
        lp_request_put_back(self->requests[i], self->handles[i]);
    free(self->allocated);
    if (self->call.zone && self->lines)
        lp_client->zone_value(self->call.zone, self->bytes);
    return lp_poll_end(self->call, result, found);
}

/* MPICH calls it for a failed request whenever that is looked at. */
static atomic_bool has_own_error_handler;

int MPI_Comm_create_errhandler(MPI_Comm_errhandler_function *function, MPI_Errhandler *handler) {
    lp_call call = lp_call_enter();
#ifndef OPEN_MPI
    has_own_error_handler = true;
#endif
    return lp_call_end(call, lp_real.Comm_create_errhandler(function, handler));
}
LP_ALSO_AS_PMPI(Comm_create_errhandler);

static bool is_pending(MPI_Request handle) {
    int is_done = 0;
    MPI_Status status;
    return handle != MPI_REQUEST_NULL &&
           PMPI_Request_get_status(handle, &is_done, &status) == MPI_SUCCESS && !is_done;
}

/* Waits for each request in turn, which completes none of them, to learn who kept the call waiting.
 * If nobody did, -1. So too while one is pending that is no message: some, such as MPICH's for
 * files, only get on inside a real wait, and a peer may depend on that. */
static int find_last(const batch *self) {
    int last = -1;
    if (!self->call.zone || self->count < 2 || has_own_error_handler)
        return -1;
    for (int i = 0; i < self->count; i++)
        if (!self->requests[i] && is_pending(self->handles[i]))
            return -1;
    for (int i = 0; i < self->count; i++)
        while (self->requests[i] && is_pending(self->handles[i]))
            last = i;
    return last;
}

static void begin_starting(batch *self, lp_call_id id, int count, MPI_Request *handles) {
    begin(self, id, count, handles, NULL, false);
    for (int i = 0; i < self->count; i++) {
        lp_request_start(self->requests[i]);
        if (self->requests[i])
            lp_message_describe(self->call, &self->requests[i]->message);
    }
}

static int end_starting(batch *self, int result) {
    for (int i = self->count; result != MPI_SUCCESS && i-- > 0;)
        lp_request_withdraw(self->requests[i]);
    return end(self, result, true);
}

int MPI_Start(MPI_Request *request) {
    batch one;
    begin_starting(&one, LP_MPI_Start, 1, request);
    return end_starting(&one, lp_real.Start(request));
}
LP_ALSO_AS_PMPI(Start);

int MPI_Startall(int count, MPI_Request requests[]) {
    batch all;
    begin_starting(&all, LP_MPI_Startall, count, requests);
    return end_starting(&all, lp_real.Startall(count, requests));
}
LP_ALSO_AS_PMPI(Startall);

int MPI_Wait(MPI_Request *request, MPI_Status *status) {
    batch one;
    begin(&one, LP_MPI_Wait, 1, request, status, status == MPI_STATUS_IGNORE);
    int result = lp_real.Wait(request, one.statuses);
    if (one.count && lp_has_received(result))
        complete(&one, 0, 0, false);
    return end(&one, result, true);
}
LP_ALSO_AS_PMPI(Wait);

int MPI_Test(MPI_Request *request, int *is_done, MPI_Status *status) {
    batch one;
    begin(&one, LP_MPI_Test, 1, request, status, status == MPI_STATUS_IGNORE);
    int result = lp_real.Test(request, is_done, one.statuses);
    bool found = one.count && lp_has_received(result) && *is_done;
    if (found)
        complete(&one, 0, 0, false);
    return end(&one, result, found);
}
LP_ALSO_AS_PMPI(Test);

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status *statuses) {
    batch all;
    begin(&all, LP_MPI_Waitall, count, requests, statuses, statuses == MPI_STATUSES_IGNORE);
    int last = find_last(&all), result = lp_real.Waitall(count, requests, all.statuses);
    complete_all(&all, result, last);
    return end(&all, result, true);
}
LP_ALSO_AS_PMPI(Waitall);

int MPI_Testall(int count, MPI_Request requests[], int *are_done, MPI_Status statuses[]) {
    batch all;
    begin(&all, LP_MPI_Testall, count, requests, statuses, statuses == MPI_STATUSES_IGNORE);
    int result = lp_real.Testall(count, requests, are_done, all.statuses);
    bool found = result != MPI_SUCCESS || *are_done;
    if (found)
        complete_all(&all, result, -1);
    return end(&all, result, found);
}
LP_ALSO_AS_PMPI(Testall);

int MPI_Waitany(int count, MPI_Request requests[], int *index, MPI_Status *status) {
    batch any;
    begin(&any, LP_MPI_Waitany, count, requests, status, status == MPI_STATUS_IGNORE);
    int result = lp_real.Waitany(count, requests, index, any.statuses);
    if (any.count && lp_has_received(result))
        complete(&any, *index, 0, false);
    return end(&any, result, true);
}
LP_ALSO_AS_PMPI(Waitany);

int MPI_Testany(int count, MPI_Request requests[], int *index, int *is_done, MPI_Status *status) {
    batch any;
    begin(&any, LP_MPI_Testany, count, requests, status, status == MPI_STATUS_IGNORE);
    int result = lp_real.Testany(count, requests, index, is_done, any.statuses);
    bool found = any.count && lp_has_received(result) && *is_done;
    if (found)
        complete(&any, *index, 0, false);
    return end(&any, result, found);
}
LP_ALSO_AS_PMPI(Testany);

int MPI_Waitsome(int count, MPI_Request requests[], int *done, int indices[],
                 MPI_Status statuses[]) {
    batch some;
    begin(&some, LP_MPI_Waitsome, count, requests, statuses, statuses == MPI_STATUSES_IGNORE);
    int result = lp_real.Waitsome(count, requests, done, indices, some.statuses);
    complete_some(&some, result, done, indices);
    return end(&some, result, true);
}
LP_ALSO_AS_PMPI(Waitsome);

int MPI_Testsome(int count, MPI_Request requests[], int *done, int indices[],
                 MPI_Status statuses[]) {
    batch some;
    begin(&some, LP_MPI_Testsome, count, requests, statuses, statuses == MPI_STATUSES_IGNORE);
    int result = lp_real.Testsome(count, requests, done, indices, some.statuses);
    complete_some(&some, result, done, indices);
    return end(&some, result, result == MPI_SUCCESS && *done != 0);
}
LP_ALSO_AS_PMPI(Testsome);

int MPI_Request_free(MPI_Request *handle) {
    lp_call call = lp_call_enter();
    lp_request *request = call.counts && handle ? lp_request_take(*handle) : NULL;
    /* The program may know that it is complete, or have cancelled it. */
    int is_done = 0;
    MPI_Status status;
    if (request && request->is_active && request->message.is_incoming && !has_own_error_handler &&
        PMPI_Request_get_status(*handle, &is_done, &status) == MPI_SUCCESS && is_done)
        lp_request_complete(request, &status);
    int result = lp_real.Request_free(handle);
    if (request)
        lp_request_put_back(request, *handle);
    return lp_call_end(call, result);
}
LP_ALSO_AS_PMPI(Request_free);

int MPI_Cancel(MPI_Request *handle) {
    lp_call call = lp_call_enter();
    lp_request *request = call.counts && handle ? lp_request_take(*handle) : NULL;
    if (request) {
        if (request->message.is_incoming)
            lp_receive_withdraw(&request->message, &request->posted);
        lp_request_put_back(request, *handle);
    }
    return lp_call_end(call, lp_real.Cancel(handle));
}
LP_ALSO_AS_PMPI(Cancel);
