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

void lp_request_add(MPI_Request handle, const lp_message *message) {
    bool has_peer = message->communicator && message->peer != MPI_PROC_NULL;
    lp_request *request = has_peer ? malloc(sizeof *request) : NULL;
    if (!request)
        return;
    *request = (lp_request){handle, *message};
    lp_communicator_hold(message->communicator);
    insert(request);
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
    if (request && request->handle == handle)
        insert(request);
    else if (request)
        destroy(request);
}
