/* The calls that wait for requests or test them. */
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

static lp_message message_at(const batch *self, int index, int status_index) {
    const lp_request *request = index >= 0 && index < self->count ? self->requests[index] : NULL;
    if (!request)
        return (lp_message){0};
    return request->message.is_incoming
               ? lp_message_received(request->message.communicator, &self->statuses[status_index])
               : request->message;
}

static void describe(batch *self, const lp_message *message) {
    if (message->communicator && self->lines++ < MOST_LINES)
        lp_message_describe(self->call, message);
}

static void complete(batch *self, int index, int status_index, bool is_described) {
    lp_message message = message_at(self, index, status_index);
    if (message.is_incoming)
        lp_message_count(&message);
    if (!is_described)
        describe(self, &message);
    self->bytes += message.bytes;
}

/* `last` is the one that completed last, or -1. */
static void complete_all(batch *self, int last) {
    lp_message awaited = message_at(self, last, last);
    describe(self, &awaited);
    for (int i = 0; i < self->count; i++)
        complete(self, i, i, i == last);
}

static void complete_some(batch *self, int done, const int *indices) {
    for (int i = 0; done != MPI_UNDEFINED && i < done; i++)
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

/* Waits for each request in turn, which completes none of them, to learn who kept the call waiting.
 * If nobody did, -1. */
static int find_last(const batch *self) {
    int last = -1;
    for (int i = 0; self->call.zone && self->count > 1 && i < self->count; i++) {
        for (int is_done = !self->requests[i]; !is_done;) {
            MPI_Status status;
            if (PMPI_Request_get_status(self->handles[i], &is_done, &status) != MPI_SUCCESS)
                return last;
            last = is_done ? last : i;
        }
    }
    return last;
}

int MPI_Wait(MPI_Request *request, MPI_Status *status) {
    batch one;
    begin(&one, LP_MPI_Wait, 1, request, status, status == MPI_STATUS_IGNORE);
    int result = lp_real.Wait(request, one.statuses);
    if (result == MPI_SUCCESS)
        complete(&one, 0, 0, false);
    return end(&one, result, true);
}
LP_ALSO_AS_PMPI(Wait);

int MPI_Test(MPI_Request *request, int *is_done, MPI_Status *status) {
    batch one;
    begin(&one, LP_MPI_Test, 1, request, status, status == MPI_STATUS_IGNORE);
    int result = lp_real.Test(request, is_done, one.statuses);
    bool found = result == MPI_SUCCESS && *is_done;
    if (found)
        complete(&one, 0, 0, false);
    return end(&one, result, found);
}
LP_ALSO_AS_PMPI(Test);

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status *statuses) {
    batch all;
    begin(&all, LP_MPI_Waitall, count, requests, statuses, statuses == MPI_STATUSES_IGNORE);
    int last = find_last(&all), result = lp_real.Waitall(count, requests, all.statuses);
    if (result == MPI_SUCCESS)
        complete_all(&all, last);
    return end(&all, result, true);
}
LP_ALSO_AS_PMPI(Waitall);

int MPI_Testall(int count, MPI_Request requests[], int *are_done, MPI_Status statuses[]) {
    batch all;
    begin(&all, LP_MPI_Testall, count, requests, statuses, statuses == MPI_STATUSES_IGNORE);
    int result = lp_real.Testall(count, requests, are_done, all.statuses);
    bool found = result == MPI_SUCCESS && *are_done;
    if (found)
        complete_all(&all, -1);
    return end(&all, result, found);
}
LP_ALSO_AS_PMPI(Testall);

int MPI_Waitany(int count, MPI_Request requests[], int *index, MPI_Status *status) {
    batch any;
    begin(&any, LP_MPI_Waitany, count, requests, status, status == MPI_STATUS_IGNORE);
    int result = lp_real.Waitany(count, requests, index, any.statuses);
    if (result == MPI_SUCCESS)
        complete(&any, *index, 0, false);
    return end(&any, result, true);
}
LP_ALSO_AS_PMPI(Waitany);

int MPI_Testany(int count, MPI_Request requests[], int *index, int *is_done, MPI_Status *status) {
    batch any;
    begin(&any, LP_MPI_Testany, count, requests, status, status == MPI_STATUS_IGNORE);
    int result = lp_real.Testany(count, requests, index, is_done, any.statuses);
    bool found = result == MPI_SUCCESS && *is_done;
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
    if (result == MPI_SUCCESS)
        complete_some(&some, *done, indices);
    return end(&some, result, true);
}
LP_ALSO_AS_PMPI(Waitsome);

int MPI_Testsome(int count, MPI_Request requests[], int *done, int indices[],
                 MPI_Status statuses[]) {
    batch some;
    begin(&some, LP_MPI_Testsome, count, requests, statuses, statuses == MPI_STATUSES_IGNORE);
    int result = lp_real.Testsome(count, requests, done, indices, some.statuses);
    if (result == MPI_SUCCESS)
        complete_some(&some, *done, indices);
    return end(&some, result, result == MPI_SUCCESS && *done != 0);
}
LP_ALSO_AS_PMPI(Testsome);

int MPI_Request_free(MPI_Request *handle) {
    lp_call call = lp_call_enter();
    lp_request *request = call.counts && handle ? lp_request_take(*handle) : NULL;
    int result = lp_real.Request_free(handle);
    if (request)
        lp_request_put_back(request, *handle);
    return lp_call_end(call, result);
}
LP_ALSO_AS_PMPI(Request_free);
