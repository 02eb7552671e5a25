/* The calls that send, receive and probe. */
#include "requests.h"

/* The layer needs the status even where the program does not. */
#define STATUS_OR_OWN(status) ((status) == MPI_STATUS_IGNORE ? &(MPI_Status){0} : (status))

#define OUTGOING false
#define INCOMING true

static lp_message message_of(lp_call call, MPI_Comm communicator, int peer, int tag, int64_t count,
                             MPI_Datatype type, bool is_incoming) {
    lp_communicator *known = lp_communicator_of(call, communicator);
    return (lp_message){.communicator = known,
                        .peer = peer,
                        .tag = tag,
                        .bytes = known ? lp_bytes_of(count, type) : 0,
                        .is_incoming = is_incoming};
}

static lp_message begin_send(lp_call call, MPI_Comm communicator, int peer, int tag, int64_t count,
                             MPI_Datatype type) {
    lp_message sent = message_of(call, communicator, peer, tag, count, type, OUTGOING);
    lp_send_begin(&sent);
    return sent;
}

static int end_send(lp_call call, int result, const lp_message *sent) {
    if (result != MPI_SUCCESS)
        lp_send_withdraw(sent);
    return lp_call_end(call, result);
}

static lp_message message_in(lp_call call, int result, MPI_Comm communicator,
                             const MPI_Status *status) {
    return lp_message_received(
        call.counts && lp_has_received(result) ? lp_communicator_of(call, communicator) : NULL,
        status);
}

static void note_arrival(lp_call call, int result, MPI_Comm communicator, lp_posted posted,
                         const MPI_Status *status) {
    lp_message received = message_in(call, result, communicator, status);
    lp_receive_end(&received, &posted);
    lp_message_note(call, &received);
}

/* The sender comes first in the text, since that is whom an exchange waits for. */
static void note_exchange(lp_call call, const lp_message *in, const lp_message *sent) {
    lp_message_describe(call, in);
    lp_message_describe(call, sent);
    if (call.zone)
        lp_client->zone_value(call.zone, (in->peer == MPI_PROC_NULL ? 0 : in->bytes) +
                                             (sent->peer == MPI_PROC_NULL ? 0 : sent->bytes));
}

static int end_exchange(lp_call call, int result, MPI_Comm communicator, const lp_message *sent,
                        lp_posted posted, const MPI_Status *status) {
    lp_message received = message_in(call, result, communicator, status);
    lp_receive_end(&received, &posted);
    note_exchange(call, &received, sent);
    if (call.counts && !lp_has_received(result))
        lp_send_withdraw(sent);
    return lp_call_end(call, result);
}

static lp_request *begin_request(lp_call call, lp_message message, bool starts) {
    lp_request *request = lp_request_create(&message);
    lp_message_note(call, &message);
    if (starts)
        lp_request_start(request);
    return request;
}

static int end_request(lp_call call, int result, lp_request *request, const MPI_Request *handle) {
    if (result != MPI_SUCCESS)
        lp_request_withdraw(request);
    if (request)
        lp_request_put_back(request, result == MPI_SUCCESS ? *handle : MPI_REQUEST_NULL);
    return lp_call_end(call, result);
}

#define MESSAGE(Count) Count count, MPI_Datatype type, int peer, int tag, MPI_Comm communicator
#define PASS_MESSAGE count, type, peer, tag, communicator

#define BLOCKING_SEND(name, Count)                                                \
    int MPI_##name(const void *buffer, MESSAGE(Count)) {                          \
        lp_call call = lp_call_begin(LP_MPI_##name);                              \
        lp_message sent = begin_send(call, communicator, peer, tag, count, type); \
        lp_message_note(call, &sent);                                             \
        return end_send(call, lp_real.name(buffer, PASS_MESSAGE), &sent);         \
    }                                                                             \
    LP_ALSO_AS_PMPI(name)

#define BLOCKING_RECEIVE(name, Count)                                 \
    int MPI_##name(void *buffer, MESSAGE(Count), MPI_Status *given) { \
        lp_call call = lp_call_begin(LP_MPI_##name);                  \
        MPI_Status *status = STATUS_OR_OWN(given);                    \
        lp_posted posted = lp_receive_begin();                        \
        int result = lp_real.name(buffer, PASS_MESSAGE, status);      \
        note_arrival(call, result, communicator, posted, status);     \
        return lp_call_end(call, result);                             \
    }                                                                 \
    LP_ALSO_AS_PMPI(name)

#define WITH_REQUEST(name, Count, Data, is_incoming, starts)                                    \
    int MPI_##name(Data *buffer, MESSAGE(Count), MPI_Request *handle) {                         \
        lp_call call = lp_call_begin(LP_MPI_##name);                                            \
        lp_request *request = begin_request(                                                    \
            call, message_of(call, communicator, peer, tag, count, type, is_incoming), starts); \
        return end_request(call, lp_real.name(buffer, PASS_MESSAGE, handle), request, handle);  \
    }                                                                                           \
    LP_ALSO_AS_PMPI(name)

/* A matched probe has taken the message out of the queue, and its flow has ended there. */
#define MATCHED_RECEIVE(name, Count)                                                   \
    int MPI_##name(void *buffer, Count count, MPI_Datatype type, MPI_Message *message, \
                   MPI_Status *status) {                                               \
        lp_call call = lp_call_begin(LP_MPI_##name);                                   \
        return lp_call_end(call, lp_real.name(buffer, count, type, message, status));  \
    }                                                                                  \
    LP_ALSO_AS_PMPI(name)

/* An exchange has two buffers, or one. */
#define TWO(Count)                                                                  \
    const void *out, Count count, MPI_Datatype type, int to, int out_tag, void *in, \
        Count in_count, MPI_Datatype in_type
#define PASS_TWO out, count, type, to, out_tag, in, in_count, in_type
#define ONE(Count) void *buffer, Count count, MPI_Datatype type, int to, int out_tag
#define PASS_ONE buffer, count, type, to, out_tag

#define EXCHANGE(name, Count, BUFFERS)                                                 \
    int MPI_##name(BUFFERS(Count), int from, int in_tag, MPI_Comm communicator,        \
                   MPI_Status *given) {                                                \
        lp_call call = lp_call_begin(LP_MPI_##name);                                   \
        MPI_Status *status = STATUS_OR_OWN(given);                                     \
        lp_message sent = begin_send(call, communicator, to, out_tag, count, type);    \
        lp_posted posted = lp_receive_begin();                                         \
        int result = lp_real.name(PASS_##BUFFERS, from, in_tag, communicator, status); \
        return end_exchange(call, result, communicator, &sent, posted, status);        \
    }                                                                                  \
    LP_ALSO_AS_PMPI(name)

/* As an int, and where MPI has that, as an MPI_Count under the name with _c. */
#if MPI_VERSION >= 4
#define WITH_EACH_COUNT(DEFINE, name, ...) \
    DEFINE(name, int, ##__VA_ARGS__);      \
    DEFINE(name##_c, MPI_Count, ##__VA_ARGS__)
#else
#define WITH_EACH_COUNT(DEFINE, name, ...) DEFINE(name, int, ##__VA_ARGS__)
#endif

WITH_EACH_COUNT(BLOCKING_SEND, Send);
WITH_EACH_COUNT(BLOCKING_SEND, Ssend);
WITH_EACH_COUNT(BLOCKING_SEND, Rsend);
WITH_EACH_COUNT(BLOCKING_SEND, Bsend);
WITH_EACH_COUNT(WITH_REQUEST, Isend, const void, OUTGOING, true);
WITH_EACH_COUNT(WITH_REQUEST, Issend, const void, OUTGOING, true);
WITH_EACH_COUNT(WITH_REQUEST, Irsend, const void, OUTGOING, true);
WITH_EACH_COUNT(WITH_REQUEST, Ibsend, const void, OUTGOING, true);
WITH_EACH_COUNT(WITH_REQUEST, Send_init, const void, OUTGOING, false);
WITH_EACH_COUNT(WITH_REQUEST, Ssend_init, const void, OUTGOING, false);
WITH_EACH_COUNT(WITH_REQUEST, Rsend_init, const void, OUTGOING, false);
WITH_EACH_COUNT(WITH_REQUEST, Bsend_init, const void, OUTGOING, false);
WITH_EACH_COUNT(BLOCKING_RECEIVE, Recv);
WITH_EACH_COUNT(WITH_REQUEST, Irecv, void, INCOMING, true);
WITH_EACH_COUNT(WITH_REQUEST, Recv_init, void, INCOMING, false);
WITH_EACH_COUNT(MATCHED_RECEIVE, Mrecv);
WITH_EACH_COUNT(EXCHANGE, Sendrecv, TWO);
WITH_EACH_COUNT(EXCHANGE, Sendrecv_replace, ONE);

#if MPI_VERSION >= 4
/* The request stands for the receive. MPICH 4.0 does not fill in its status. */
static lp_request *begin_immediate_exchange(lp_call call, lp_message asked,
                                            const lp_message *sent) {
    lp_request *request = lp_request_create(&asked);
    note_exchange(call, &asked, sent);
    if (request)
        request->lacks_status = asked.peer != MPI_ANY_SOURCE && asked.tag != MPI_ANY_TAG;
    lp_request_start(request);
    return request;
}

#define IMMEDIATE_EXCHANGE(name, Count, BUFFERS, asked_count, asked_type)                          \
    int MPI_##name(BUFFERS(Count), int from, int in_tag, MPI_Comm communicator,                    \
                   MPI_Request *handle) {                                                          \
        lp_call call = lp_call_begin(LP_MPI_##name);                                               \
        lp_message sent = begin_send(call, communicator, to, out_tag, count, type);                \
        lp_request *request = begin_immediate_exchange(                                            \
            call, message_of(call, communicator, from, in_tag, asked_count, asked_type, INCOMING), \
            &sent);                                                                                \
        int result = lp_real.name(PASS_##BUFFERS, from, in_tag, communicator, handle);             \
        if (result != MPI_SUCCESS)                                                                 \
            lp_send_withdraw(&sent);                                                               \
        return end_request(call, result, request, handle);                                         \
    }                                                                                              \
    LP_ALSO_AS_PMPI(name)

WITH_EACH_COUNT(IMMEDIATE_EXCHANGE, Isendrecv, TWO, in_count, in_type);
WITH_EACH_COUNT(IMMEDIATE_EXCHANGE, Isendrecv_replace, ONE, count, type);

/* All partitions of one start are one message. */
static lp_request *begin_partitioned(lp_call call, lp_message message) {
    lp_message_pair(&message);
    lp_request *request = begin_request(call, message, false);
    if (request)
        request->lacks_status = true;
    return request;
}

#define PARTITIONED(name, Data, is_incoming)                                                    \
    int MPI_##name(Data *buffer, int parts, MESSAGE(MPI_Count), MPI_Info info,                  \
                   MPI_Request *handle) {                                                       \
        lp_call call = lp_call_begin(LP_MPI_##name);                                            \
        lp_request *request = begin_partitioned(                                                \
            call, message_of(call, communicator, peer, tag, parts * count, type, is_incoming)); \
        int result = lp_real.name(buffer, parts, PASS_MESSAGE, info, handle);                   \
        return end_request(call, result, request, handle);                                      \
    }                                                                                           \
    LP_ALSO_AS_PMPI(name)

PARTITIONED(Psend_init, const void, OUTGOING);
PARTITIONED(Precv_init, void, INCOMING);
#endif

int MPI_Probe(int peer, int tag, MPI_Comm communicator, MPI_Status *given) {
    lp_call call = lp_call_begin(LP_MPI_Probe);
    MPI_Status *status = STATUS_OR_OWN(given);
    int result = lp_real.Probe(peer, tag, communicator, status);
    lp_message seen = message_in(call, result, communicator, status);
    lp_message_describe(call, &seen);
    return lp_call_end(call, result);
}
LP_ALSO_AS_PMPI(Probe);

int MPI_Mprobe(int peer, int tag, MPI_Comm communicator, MPI_Message *message, MPI_Status *given) {
    lp_call call = lp_call_begin(LP_MPI_Mprobe);
    MPI_Status *status = STATUS_OR_OWN(given);
    lp_posted posted = lp_receive_begin();
    int result = lp_real.Mprobe(peer, tag, communicator, message, status);
    note_arrival(call, result, communicator, posted, status);
    return lp_call_end(call, result);
}
LP_ALSO_AS_PMPI(Mprobe);

int MPI_Improbe(int peer, int tag, MPI_Comm communicator, int *is_found, MPI_Message *message,
                MPI_Status *given) {
    lp_call call = lp_call_begin(LP_MPI_Improbe);
    MPI_Status *status = STATUS_OR_OWN(given);
    lp_posted posted = lp_receive_begin();
    int result = lp_real.Improbe(peer, tag, communicator, is_found, message, status);
    bool found = result == MPI_SUCCESS && *is_found;
    if (found)
        note_arrival(call, result, communicator, posted, status);
    return lp_poll_end(call, result, found);
}
LP_ALSO_AS_PMPI(Improbe);
