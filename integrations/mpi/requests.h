/* The messages that requests stand for. MPI may give a handle to another thread as soon as it is
 * complete, so a call takes its requests out beforehand and puts back those that live on. */
#ifndef LAPSE_MPI_REQUESTS_H
#define LAPSE_MPI_REQUESTS_H

#include "messages.h"

typedef struct lp_request {
    MPI_Request handle;
    lp_message message; /* for a receive, what was asked for */
} lp_request;

/* Does nothing for a message with nobody. */
void lp_request_add(MPI_Request handle, const lp_message *message);
/* Null if it is none of a send or a receive. */
lp_request *lp_request_take(MPI_Request handle);
/* `handle` is what the program has now; unless that is still the request's, it is freed. */
void lp_request_put_back(lp_request *request, MPI_Request handle);

#endif
