/* The control protocol of docs/wire-protocol.md. "program" is what a listening program hears, and
 * "reader" what `lapse record --connect` hears. Both go through a pair of sockets, in pieces. */
#include "fuzz.h"

#include "capture/listen/connection.h"
#include "capture/listen/control.h"
#include "os/linux/linux.h"
#include "own_drain.h"
#include "record/session_core.h"

/* Last, since its type `process` is a name of parameters in the headers above. */
#include "convert/support.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define TOKEN "secret"
/* An input for the reader that starts so holds only the bodies of replies, each after its size. */
#define REPLIES 'R'

enum {
    PIECES = 16
};

static void send_piece(int socket, lapse_text input, size_t index) {
    size_t from = input.size * index / PIECES, to = input.size * (index + 1) / PIECES;
    if (to > from)
        (void)send(socket, input.bytes + from, to - from, MSG_NOSIGNAL);
}

static void forget_changes(lp_drain *drain) {
    lp_pool *pool = drain->sources->pool;
    memset(pool->rules, 0, sizeof *pool->rules * LP_MIN(pool->rule_count, LP_MAX_RULES));
    pool->rule_count = 0;
    lp_control_set_suspended(drain, false);
}

/* Returns what the program said. */
static lp_buffer converse(lapse_text input) {
    lp_listener_state shared = {.drain = fuzz_own_drain(), .token = TOKEN, .queue_limit = 1 << 20};
    shared.has_warned_of_tracy = true;
    shared.flags = input.size % 4;
    int pair[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair) == 0);
    lp_os_handle link;
    lp_linux_adopt_descriptor(&link, pair[0], &(struct stat){0});
    lp_connection connection = {0};
    lp_connection_open(&connection, &shared, &link);
    lp_buffer said = {0};
    for (size_t i = 0; i < PIECES + 2; i++) {
        if (i < PIECES)
            send_piece(pair[1], input, i);
        lp_connection_serve(&connection);
        REQUIRE(connection.incoming.size <= LP_MAX_READER_MESSAGE);
        char bytes[4096];
        for (ssize_t size; (size = recv(pair[1], bytes, sizeof bytes, 0)) > 0;)
            lp_put_bytes(&said, bytes, (size_t)size);
    }
    REQUIRE(!connection.is_admitted || memmem(input.bytes, input.size, TOKEN, sizeof TOKEN));
    lp_connection_close(&connection);
    REQUIRE(!shared.admitted && !shared.attached && close(pair[1]) == 0);
    forget_changes(shared.drain);
    return said;
}

static void be_the_program(lapse_text input) {
    lp_buffer said = converse(input);
    lp_buffer_free(&said);
}

static void put_request(lp_buffer *out, lp_control_kind kind, int64_t value, const char *text) {
    size_t start = lp_begin_message(out, LP_MESSAGE_REQUEST);
    lp_put_varint(out, kind);
    lp_put_signed(out, value);
    lp_put_c_string(out, text);
    lp_end_message(out, start);
}

static lp_buffer words_of_a_reader(lp_attach_mode mode) {
    lp_buffer out = {0};
    lp_put_greeting(&out);
    size_t start = lp_begin_message(&out, LP_MESSAGE_HELLO);
    lp_put_varint(&out, mode);
    lp_put_c_string(&out, TOKEN);
    lp_end_message(&out, start);
    put_request(&out, LP_CONTROL_SUSPEND, 1, "");
    put_request(&out, LP_CONTROL_STATUS, LAPSE_OFF, "caf? \\*");
    put_request(&out, LP_CONTROL_THRESHOLD, 1000, "r*d");
    put_request(&out, LP_CONTROL_SITES, 0, "");
    put_request(&out, LP_CONTROL_PARAMETER, -4, "speed");
    lp_end_message(&out, lp_begin_message(&out, LP_MESSAGE_DETACH));
    return out;
}

static void make_program_seeds(void) {
    for (lp_attach_mode mode = 0; mode <= LP_ATTACH_MODE_SNAPSHOT; mode++)
        fuzz_take_seed(words_of_a_reader(mode));
}

/* The linker puts these two in place of the reader's connecting and of its waiting for a reply. */
bool __wrap_lp_link_open(lp_link *link, const lp_endpoint *endpoint, lp_attach_mode mode);
int __wrap_lp_session_make_call(lp_session *session, lp_session_call *call);

static int readers_socket;
static lp_input replies;

bool __wrap_lp_link_open(lp_link *link, const lp_endpoint *endpoint, lp_attach_mode mode) {
    (void)mode;
    *link = (lp_link){.endpoint = endpoint, .socket = readers_socket};
    return true;
}

int __wrap_lp_session_make_call(lp_session *session, lp_session_call *call) {
    (void)session;
    lp_input reply = lp_get_string(&replies);
    lp_put_bytes(&call->reply, reply.at, reply.left);
    return 0;
}

static void hear_replies(lp_input input) {
    lapse_error error;
    lp_session *session = lp_session_create(NULL, &error);
    lp_live_site *sites;
    size_t count;
    replies = input;
    if (lp_session_sites(session, &sites, &count, &error) == 0)
        for (size_t i = 0; i < count; i++)
            REQUIRE(strlen(sites[i].name) + strlen(sites[i].file) < input.left);
    free(sites);
    (void)lp_session_set_parameter(session, "speed", 1, &error);
    lp_session_free(session);
}

static void hear_stream(lapse_text input) {
    int pair[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, pair) == 0);
    for (size_t i = 0; i < PIECES; i++)
        send_piece(pair[1], input, i);
    REQUIRE(close(pair[1]) == 0);
    readers_socket = pair[0];

    lapse_error error;
    lp_os_file file;
    const char *path = fuzz_file_of(lp_text_of(""));
    REQUIRE(lp_os_create_file(&file, path, true) == 0);
    lp_session *session = lp_session_attach("1", 0, &file, &error);
    REQUIRE(session);
    for (lp_session_state state = LP_SESSION_WAITING; state != LP_SESSION_DISCONNECTED;)
        state = lp_session_await(session, state, LP_SECOND).state;
    size_t count;
    lp_live_parameter *parameters = lp_session_parameters(session, &count);
    for (size_t i = 0; i < count; i++)
        REQUIRE(strlen(parameters[i].name) < input.size);
    free(parameters);
    lp_session_status status = lp_session_close(session);
    REQUIRE(status.end != LP_END_NONE && *status.detail);

    lapse_trace *trace = status.has_trace ? lp_store_open(path, 0, &error) : NULL;
    if (trace)
        fuzz_read_trace(trace);
    lapse_trace_close(trace);
}

static void be_the_reader(lapse_text input) {
    if (input.size && *input.bytes == REPLIES)
        hear_replies(lp_input_of(input.bytes + 1, input.size - 1));
    else
        hear_stream(input);
}

static void add_stream_of(lapse_trace *trace, const char *path) {
    lapse_trace_close(trace);
    lp_buffer stream = {0}, file = read_bytes(path);
    lp_put_greeting(&stream);
    lp_put_number_message(&stream, LP_MESSAGE_WELCOME, 0);
    for (size_t at = LP_FILE_HEADER_SIZE; at < file.size; at += lp_block_size(file.bytes + at))
        if (lp_block_read_header(file.bytes + at).type < LP_TYPE_NODE)
            lp_put_bytes(&stream, file.bytes + at, lp_block_size(file.bytes + at));
    lp_put_number_message(&stream, LP_MESSAGE_END, LP_END_REASON_PROGRAM_ENDED);
    lp_buffer_free(&file);
    fuzz_take_seed(stream);
}

static void make_reader_seeds(void) {
    add_stream_of(build_everything(), "everything.lapse");
    add_stream_of(build_random("random.lapse", 1, 160), "random.lapse");

    lp_buffer stream = {0};
    lp_put_greeting(&stream);
    lp_put_number_message(&stream, LP_MESSAGE_REFUSAL, LP_REFUSAL_BUSY);
    fuzz_add_seed(lp_buffer_text(&stream));
    stream.size = LP_WIRE_GREETING_SIZE;
    lp_put_number_message(&stream, LP_MESSAGE_WELCOME, 1000);
    size_t start = lp_begin_message(&stream, LP_MESSAGE_STATUS);
    for (int number = 1; number <= 6; number++) /* the flags and so on, up to the pid */
        lp_put_varint(&stream, (uint64_t)number);
    lp_put_c_string(&stream, "game");
    lp_put_c_string(&stream, "fog");
    lp_put_varint(&stream, LAPSE_PARAMETER_BOOL);
    lp_put_signed(&stream, 1);
    lp_end_message(&stream, start);
    lp_put_number_message(&stream, LP_MESSAGE_REPLY, LP_CONTROL_DONE);
    fuzz_take_seed(stream);

    lp_buffer request = {0}, reply = {0}, seed = {0};
    put_request(&request, LP_CONTROL_SITES, 0, "");
    lp_control_serve(fuzz_own_drain(), lp_message_body(request.bytes), &reply);
    lp_put_bytes(&seed, &(char){REPLIES}, 1);
    for (int i = 0; i < 2; i++)
        lp_put_string(&seed, reply.bytes, reply.size);
    lp_buffer_free(&request);
    lp_buffer_free(&reply);
    fuzz_take_seed(seed);
}

static size_t mutate_stream(uint8_t *bytes, size_t size, size_t capacity, uint64_t seed) {
    return random_below(&seed, 4) ? fuzz_mutate_blocks(bytes, size, capacity, seed)
                                  : LLVMFuzzerMutate(bytes, size, capacity);
}

const fuzz_target fuzz_program = {.name = "program",
                                  .run = be_the_program,
                                  .make_seeds = make_program_seeds,
                                  .words = "TracyPrf fog * ? \\"};
const fuzz_target fuzz_reader = {.name = "reader",
                                 .run = be_the_reader,
                                 .make_seeds = make_reader_seeds,
                                 .mutate = mutate_stream};
