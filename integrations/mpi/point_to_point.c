/* The calls that send, receive and probe. */
#include "requests.h"

static lp_message message_of(lp_call call, MPI_Comm communicator, int peer, int tag, int count,
                             MPI_Datatype type, bool is_incoming) {
    lp_communicator *known = lp_communicator_of(call, communicator);
    return (lp_message){known, peer, tag, known ? lp_bytes_of(count, type) : 0, is_incoming};
}

static int end_with_request(lp_call call, int result, const MPI_Request *request,
                            const lp_message *message) {
    if (result == MPI_SUCCESS)
        lp_request_add(*request, message);
    lp_message_note(call, message);
    return lp_call_end(call, result);
}

#define BLOCKING_SEND(name)                                                                   \
    int MPI_##name(const void *buffer, int count, MPI_Datatype type, int peer, int tag,       \
                   MPI_Comm communicator) {                                                   \
        lp_call call = lp_call_begin(LP_MPI_##name);                                          \
        lp_message sent = message_of(call, communicator, peer, tag, count, type, false);      \
        lp_message_count(&sent);                                                              \
        lp_message_note(call, &sent);                                                         \
        return lp_call_end(call, lp_real.name(buffer, count, type, peer, tag, communicator)); \
    }                                                                                         \
    LP_ALSO_AS_PMPI(name)

#define SEND_WITH_REQUEST(name, starts)                                                   \
    int MPI_##name(const void *buffer, int count, MPI_Datatype type, int peer, int tag,   \
                   MPI_Comm communicator, MPI_Request *request) {                         \
        lp_call call = lp_call_begin(LP_MPI_##name);                                      \
        lp_message sent = message_of(call, communicator, peer, tag, count, type, false);  \
        if (starts)                                                                       \
            lp_message_count(&sent);                                                      \
        int result = lp_real.name(buffer, count, type, peer, tag, communicator, request); \
        return end_with_request(call, result, request, &sent);                            \
    }                                                                                     \
    LP_ALSO_AS_PMPI(name)

#define RECEIVE_WITH_REQUEST(name)                                                        \
    int MPI_##name(void *buffer, int count, MPI_Datatype type, int peer, int tag,         \
                   MPI_Comm communicator, MPI_Request *request) {                         \
        lp_call call = lp_call_begin(LP_MPI_##name);                                      \
        lp_message asked = message_of(call, communicator, peer, tag, count, type, true);  \
        int result = lp_real.name(buffer, count, type, peer, tag, communicator, request); \
        return end_with_request(call, result, request, &asked);                           \
    }                                                                                     \
    LP_ALSO_AS_PMPI(name)

BLOCKING_SEND(Send);
BLOCKING_SEND(Ssend);
BLOCKING_SEND(Rsend);
BLOCKING_SEND(Bsend);
SEND_WITH_REQUEST(Isend, true);
SEND_WITH_REQUEST(Issend, true);
SEND_WITH_REQUEST(Irsend, true);
SEND_WITH_REQUEST(Ibsend, true);
SEND_WITH_REQUEST(Send_init, false);
SEND_WITH_REQUEST(Ssend_init, false);
SEND_WITH_REQUEST(Rsend_init, false);
SEND_WITH_REQUEST(Bsend_init, false);
RECEIVE_WITH_REQUEST(Irecv);
RECEIVE_WITH_REQUEST(Recv_init);

static void note_starts(lp_call call, int count, const MPI_Request *handles) {
    for (int i = 0; call.counts && handles && i < count; i++) {
        lp_request *request = lp_request_take(handles[i]);
        if (request && !request->message.is_incoming)
            lp_message_count(&request->message);
        if (request)
            lp_message_describe(call, &request->message);
        lp_request_put_back(request, handles[i]);
    }
}

int MPI_Start(MPI_Request *request) {
    lp_call call = lp_call_begin(LP_MPI_Start);
    note_starts(call, 1, request);
    return lp_call_end(call, lp_real.Start(request));
}
LP_ALSO_AS_PMPI(Start);

int MPI_Startall(int count, MPI_Request requests[]) {
    lp_call call = lp_call_begin(LP_MPI_Startall);
    note_starts(call, count, requests);
    return lp_call_end(call, lp_real.Startall(count, requests));
}
LP_ALSO_AS_PMPI(Startall);

/* The layer needs the status even where the program does not. */
#define STATUS_OR_OWN(status) ((status) == MPI_STATUS_IGNORE ? &(MPI_Status){0} : (status))

static lp_message message_in(lp_call call, int result, MPI_Comm communicator,
                             const MPI_Status *status) {
    return lp_message_received(
        result == MPI_SUCCESS ? lp_communicator_of(call, communicator) : NULL, status);
}

static void note_arrival(lp_call call, int result, MPI_Comm communicator,
                         const MPI_Status *status) {
    lp_message received = message_in(call, result, communicator, status);
    lp_message_count(&received);
    lp_message_note(call, &received);
}

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm communicator,
             MPI_Status *given) {
    lp_call call = lp_call_begin(LP_MPI_Recv);
    MPI_Status *status = STATUS_OR_OWN(given);
    int result = lp_real.Recv(buffer, count, type, peer, tag, communicator, status);
    note_arrival(call, result, communicator, status);
    return lp_call_end(call, result);
}
LP_ALSO_AS_PMPI(Recv);

/* The sender comes first in the text, since that is whom an exchange waits for. */
static int end_exchange(lp_call call, int result, MPI_Comm communicator, const lp_message *sent,
                        const MPI_Status *status) {
    lp_message received = message_in(call, result, communicator, status);
    lp_message_count(&received);
    lp_message_describe(call, &received);
    lp_message_describe(call, sent);
    if (call.zone)
        lp_client->zone_value(call.zone,
                              received.bytes + (sent->peer == MPI_PROC_NULL ? 0 : sent->bytes));
    return lp_call_end(call, result);
}

int MPI_Sendrecv(const void *out, int out_count, MPI_Datatype out_type, int to, int out_tag,
                 void *in, int in_count, MPI_Datatype in_type, int from, int in_tag,
                 MPI_Comm communicator, MPI_Status *given) {
    lp_call call = lp_call_begin(LP_MPI_Sendrecv);
    MPI_Status *status = STATUS_OR_OWN(given);
    lp_message sent = message_of(call, communicator, to, out_tag, out_count, out_type, false);
    lp_message_count(&sent);
    int result = lp_real.Sendrecv(out, out_count, out_type, to, out_tag, in, in_count, in_type,
                                  from, in_tag, communicator, status);
    return end_exchange(call, result, communicator, &sent, status);
}
LP_ALSO_AS_PMPI(Sendrecv);

int MPI_Sendrecv_replace(void *buffer, int count, MPI_Datatype type, int to, int out_tag, int from,
                         int in_tag, MPI_Comm communicator, MPI_Status *given) {
    lp_call call = lp_call_begin(LP_MPI_Sendrecv_replace);
    MPI_Status *status = STATUS_OR_OWN(given);
    lp_message sent = message_of(call, communicator, to, out_tag, count, type, false);
    lp_message_count(&sent);
    int result = lp_real.Sendrecv_replace(buffer, count, type, to, out_tag, from, in_tag,
                                          communicator, status);
    return end_exchange(call, result, communicator, &sent, status);
}
LP_ALSO_AS_PMPI(Sendrecv_replace);

int MPI_Probe(int peer, int tag, MPI_Comm communicator, MPI_Status *given) {
    lp_call call = lp_call_begin(LP_MPI_Probe);
    MPI_Status *status = STATUS_OR_OWN(given);
    int result = lp_real.Probe(peer, tag, communicator, status);
    lp_message seen = message_in(call, result, communicator, status);
    lp_message_describe(call, &seen);
    return lp_call_end(call, result);
}
LP_ALSO_AS_PMPI(Probe);

/* A matched probe takes the message out of the queue, so its flow ends there. */
int MPI_Mprobe(int peer, int tag, MPI_Comm communicator, MPI_Message *message, MPI_Status *given) {
    lp_call call = lp_call_begin(LP_MPI_Mprobe);
    MPI_Status *status = STATUS_OR_OWN(given);
    int result = lp_real.Mprobe(peer, tag, communicator, message, status);
    note_arrival(call, result, communicator, status);
    return lp_call_end(call, result);
}
LP_ALSO_AS_PMPI(Mprobe);

int MPI_Improbe(int peer, int tag, MPI_Comm communicator, int *is_found, MPI_Message *message,
                MPI_Status *given) {
    lp_call call = lp_call_begin(LP_MPI_Improbe);
    MPI_Status *status = STATUS_OR_OWN(given);
    int result = lp_real.Improbe(peer, tag, communicator, is_found, message, status);
    bool found = result == MPI_SUCCESS && *is_found;
    if (found)
        note_arrival(call, result, communicator, status);
    return lp_poll_end(call, result, found);
}
LP_ALSO_AS_PMPI(Improbe);

int MPI_Mrecv(void *buffer, int count, MPI_Datatype type, MPI_Message *message,
              MPI_Status *status) {
    lp_call call = lp_call_begin(LP_MPI_Mrecv);
    return lp_call_end(call, lp_real.Mrecv(buffer, count, type, message, status));
}
LP_ALSO_AS_PMPI(Mrecv);
