/* The messages that requests stand for. MPI may give a handle to another thread as soon as it is
 * complete, so a call takes its requests out beforehand and puts back those that live on. */
#ifndef LAPSE_MPI_REQUESTS_H
#define LAPSE_MPI_REQUESTS_H

#include "messages.h"

typedef struct lp_request {
    MPI_Request handle;
    lp_message message; /* for a receive, what was asked for */
    lp_posted posted;
    bool is_active;
    bool lacks_status; /* what came is taken to be what was asked for */
} lp_request;

/* Null for a message with nobody. It is out until it is put back with its handle. */
lp_request *lp_request_create(const lp_message *message);
/* Null if it is none of a send or a receive. */
lp_request *lp_request_take(MPI_Request handle);

/* These do nothing with null. */

/* `handle` is what the program has now, which Open MPI may change in MPI_Start. MPI_REQUEST_NULL
 * frees the request. */
void lp_request_put_back(lp_request *request, MPI_Request handle);
/* Before MPI starts it, and if that has failed. */
void lp_request_start(lp_request *request);
void lp_request_withdraw(lp_request *request);

/* What it has sent or received, by its status; nothing if it was not active. */
lp_message lp_request_outcome(const lp_request *request, const MPI_Status *status);
/* The same, and ends the flow of a receive. */
lp_message lp_request_complete(lp_request *request, const MPI_Status *status);

#endif
