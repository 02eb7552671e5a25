/* What passes between a program that listens and a reader. docs/wire-protocol.md is the
 * specification.
 *
 * Each side first sends a greeting with its versions. Messages follow, and from the program also
 * the blocks of the trace as they would be in a file; the first byte tells the two apart. */
#ifndef LAPSE_CAPTURE_LISTEN_WIRE_H
#define LAPSE_CAPTURE_LISTEN_WIRE_H

#include "../../base/cut_text.h"
#include "../../format/block.h"
#include "../../os/sockets.h"

#define LP_WIRE_MAGIC "LapseNet"
#define LP_TOKEN_VARIABLE "LAPSE_TOKEN"

enum {
    LP_WIRE_VERSION = 1,
    LP_WIRE_MAGIC_SIZE = 8,
    LP_WIRE_GREETING_SIZE = 12,
    LP_MESSAGE_HEADER_SIZE = 5,
    /* Header included. */
    LP_MAX_READER_MESSAGE = 8 << 10,
    LP_MAX_PROGRAM_MESSAGE = 2 << 20,

    LP_DEFAULT_PORT = 8086,
    LP_HOST_SIZE = 256,
    LP_TOKEN_SIZE = 256
};

typedef enum lp_message_type {
    LP_MESSAGE_HELLO = 1,
    LP_MESSAGE_REQUEST = 2,
    LP_MESSAGE_DETACH = 3,

    LP_MESSAGE_WELCOME = 16,
    LP_MESSAGE_REFUSAL = 17,
    LP_MESSAGE_STATUS = 18,
    LP_MESSAGE_REPLY = 19,
    LP_MESSAGE_END = 20,
    LP_MESSAGE_CLOCK = 21
} lp_message_type;

typedef enum lp_attach_mode {
    LP_ATTACH_MODE_CONTROL = 0,
    LP_ATTACH_MODE_ATTACH = 1,
    LP_ATTACH_MODE_ATTACH_SUSPENDED = 2,
    LP_ATTACH_MODE_SNAPSHOT = 3
} lp_attach_mode;

typedef enum lp_refusal {
    LP_ADMITTED = 0,
    LP_REFUSAL_OTHER_USER = 1,
    LP_REFUSAL_NO_TOKEN = 2,
    LP_REFUSAL_WRONG_TOKEN = 3,
    LP_REFUSAL_BUSY = 4,
    LP_REFUSAL_NO_FLIGHT_RECORDER = 5,
    LP_REFUSAL_UNKNOWN_MODE = 6
} lp_refusal;

typedef enum lp_end_reason {
    LP_END_REASON_DETACHED = 0,
    LP_END_REASON_PROGRAM_ENDED = 1,
    LP_END_REASON_STOPPED_LISTENING = 2
} lp_end_reason;

typedef enum lp_control_kind {
    LP_CONTROL_SUSPEND = 1,
    LP_CONTROL_SITES = 2,
    LP_CONTROL_STATUS = 3,
    LP_CONTROL_THRESHOLD = 4,
    LP_CONTROL_PARAMETER = 5,
    LP_CONTROL_CPU_SAMPLES = 6,
    LP_CONTROL_CONTEXT_SWITCHES = 7,
    LP_CONTROL_SAMPLE_RATE = 8
} lp_control_kind;

typedef enum lp_control_outcome {
    LP_CONTROL_DONE = 0,
    LP_CONTROL_UNKNOWN = 1,
    LP_CONTROL_INVALID = 2,
    LP_CONTROL_FULL = 3,
    LP_CONTROL_NOT_FOUND = 4,
    LP_CONTROL_UNAVAILABLE = 5, /* a text says why */
    LP_CONTROL_TOO_LATE = 6
} lp_control_outcome;

/* Bits of a status message. */
enum {
    LP_STATUS_SUSPENDED = 1,
    LP_STATUS_RECORDING = 2,
    LP_STATUS_FLIGHT_RECORDER = 4,
    LP_STATUS_CPU_SAMPLES = 8,
    LP_STATUS_CONTEXT_SWITCHES = 16,
    LP_STATUS_STOPPED = 32
};

/* Bits of the sampling that a hello asks for. */
enum {
    LP_WISH_CPU_SAMPLES = 1,
    LP_WISH_CONTEXT_SWITCHES = 2,
    LP_WISH_UNWIND_TABLES = 4
};

typedef struct lp_wire_versions {
    unsigned protocol, format;
} lp_wire_versions;

void lp_put_greeting(lp_buffer *out);
/* False if the versions are not ours. */
bool lp_read_greeting(const uint8_t *greeting, lp_wire_versions *versions);

/* The body is appended between the two; the first returns what the second needs. */
size_t lp_begin_message(lp_buffer *out, lp_message_type type);
void lp_end_message(lp_buffer *out, size_t start);
void lp_put_number_message(lp_buffer *out, lp_message_type type, uint64_t number);

/* The end of a hello. A rate that is out of range fails the input. */
struct lp_sampling_config;
void lp_put_sampling_wish(lp_buffer *out, const struct lp_sampling_config *wish);
void lp_get_sampling_wish(lp_input *input, struct lp_sampling_config *wish);

/* The whole size that the message with this header claims. */
static inline uint64_t lp_message_size(const uint8_t *header) {
    return LP_MESSAGE_HEADER_SIZE + (uint64_t)lp_read_u32(header + 1);
}

static inline lp_input lp_message_body(const uint8_t *message) {
    return lp_input_of(message + LP_MESSAGE_HEADER_SIZE, lp_read_u32(message + 1));
}

/* Splits HOST, HOST:PORT, [IPV6], [IPV6]:PORT, :PORT or PORT. The host is 127.0.0.1 if none is
 * given, and the port -1. */
bool lp_split_address(const char *text, char host[LP_HOST_SIZE], int *port);
#define LP_LISTENING_FORMS \
    "PORT or HOST:PORT, where HOST is localhost or numeric, as in 0.0.0.0:8086"
bool lp_parse_listening_address(const char *text, char host[LP_HOST_SIZE], lp_os_address *address);

#endif
