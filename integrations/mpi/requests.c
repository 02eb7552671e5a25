#include "requests.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *requests; /* a search tree */

/* A handle is a pointer in some MPIs and a number in others. */
static int compare_requests(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const lp_request *)left)->handle;
    uintptr_t b = (uintptr_t)((const lp_request *)right)->handle;
    return (a > b) - (a < b);
}

static void destroy(lp_request *request) {
    if (request->is_active && request->message.is_incoming)
        lp_receive_abandon(&request->message, &request->posted);
    lp_communicator_release(request->message.communicator);
    free(request);
}

/* Sends that were complete at once may all have one handle. The last one counts. */
static void insert(lp_request *request) {
    pthread_mutex_lock(&lock);
    lp_request **node = tsearch(request, &requests, compare_requests);
    lp_request *unwanted = !node ? request : *node != request ? *node : NULL;
    if (node)
        *node = request;
    pthread_mutex_unlock(&lock);
    if (unwanted)
        destroy(unwanted);
}

lp_request *lp_request_create(const lp_message *message) {
    bool has_peer = message->communicator && message->peer != MPI_PROC_NULL;
    lp_request *request = has_peer ? malloc(sizeof *request) : NULL;
    if (!request)
        return NULL;
    *request = (lp_request){.handle = MPI_REQUEST_NULL, .message = *message};
    lp_communicator_hold(message->communicator);
    return request;
}

lp_request *lp_request_take(MPI_Request handle) {
    lp_request wanted = {.handle = handle};
    pthread_mutex_lock(&lock);
    lp_request **node = tfind(&wanted, &requests, compare_requests), *found = node ? *node : NULL;
    if (found)
        tdelete(&wanted, &requests, compare_requests);
    pthread_mutex_unlock(&lock);
    return found;
}

void lp_request_put_back(lp_request *request, MPI_Request handle) {
    if (!request)
        return;
    request->handle = handle;
    (handle == MPI_REQUEST_NULL ? destroy : insert)(request);
}

void lp_request_start(lp_request *request) {
    if (!request)
        return;
    /* A call that failed may have completed it unseen. */
    if (request->is_active && request->message.is_incoming)
        lp_receive_abandon(&request->message, &request->posted);
    request->is_active = true;
    if (request->message.is_incoming)
        lp_receive_post(&request->message, &request->posted);
    else
        lp_send_begin(&request->message);
}

void lp_request_withdraw(lp_request *request) {
    if (!request || !request->is_active)
        return;
    request->is_active = false;
    if (request->message.is_incoming)
        lp_receive_withdraw(&request->message, &request->posted);
    else
        lp_send_withdraw(&request->message);
}

lp_message lp_request_outcome(const lp_request *request, const MPI_Status *status) {
    int was_cancelled = 0;
    if (!request || !request->is_active)
        return (lp_message){0};
    if (request->lacks_status)
        return request->message;
    if (PMPI_Test_cancelled(status, &was_cancelled) != MPI_SUCCESS || was_cancelled)
        return (lp_message){0};
    return request->message.is_incoming ? lp_message_received(request->message.communicator, status)
                                        : request->message;
}

lp_message lp_request_complete(lp_request *request, const MPI_Status *status) {
    lp_message message = lp_request_outcome(request, status);
    if (!message.communicator) {
        lp_request_withdraw(request);
        return message;
    }
    request->is_active = false;
    if (message.is_incoming)
        lp_receive_end(&message, &request->posted);
    return message;
}
