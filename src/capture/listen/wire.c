#include "wire.h"

#include "../../format/counter_names.h"
#include "../settings.h"

#include "../../base/notation.h"

#include <stdio.h>

void lp_put_greeting(lp_buffer *out) {
    uint8_t versions[LP_WIRE_GREETING_SIZE - LP_WIRE_MAGIC_SIZE];
    lp_write_fixed(versions, LP_WIRE_VERSION | LP_FORMAT_VERSION << 16, sizeof versions);
    lp_put_bytes(out, LP_WIRE_MAGIC, LP_WIRE_MAGIC_SIZE);
    lp_put_bytes(out, versions, sizeof versions);
}

bool lp_read_greeting(const uint8_t *greeting, lp_wire_versions *versions) {
    uint32_t both = lp_read_u32(greeting + LP_WIRE_MAGIC_SIZE);
    versions->protocol = both & 0xffff;
    versions->format = both >> 16;
    return versions->protocol == LP_WIRE_VERSION && versions->format == LP_FORMAT_VERSION;
}

size_t lp_begin_message(lp_buffer *out, lp_message_type type) {
    const uint8_t header[LP_MESSAGE_HEADER_SIZE] = {(uint8_t)type, 0, 0, 0, 0};
    size_t start = out->size;
    lp_put_bytes(out, header, sizeof header);
    return start;
}

void lp_end_message(lp_buffer *out, size_t start) {
    if (!out->failed)
        lp_write_fixed(out->bytes + start + 1, out->size - start - LP_MESSAGE_HEADER_SIZE, 4);
}

void lp_put_number_message(lp_buffer *out, lp_message_type type, uint64_t number) {
    size_t start = lp_begin_message(out, type);
    lp_put_varint(out, number);
    lp_end_message(out, start);
}

void lp_put_sampling_wish(lp_buffer *out, const lp_sampling_config *wish) {
    lp_put_varint(out, (wish->cpu_samples ? LP_WISH_CPU_SAMPLES : 0) |
                           (wish->context_switches ? LP_WISH_CONTEXT_SWITCHES : 0) |
                           (wish->unwinds ? LP_WISH_UNWIND_TABLES : 0));
    lp_put_varint(out, wish->rate);
    lp_put_varint(out, wish->counters);
}

void lp_get_sampling_wish(lp_input *input, lp_sampling_config *wish) {
    uint64_t bits = lp_get_varint(input);
    wish->cpu_samples = (bits & LP_WISH_CPU_SAMPLES) != 0;
    wish->context_switches = (bits & LP_WISH_CONTEXT_SWITCHES) != 0;
    wish->unwinds = (bits & LP_WISH_UNWIND_TABLES) != 0;
    input->failed |= !lp_change_sampling_config(wish, LP_SAMPLING_RATE, lp_get_u32(input));
    wish->counters = lp_get_u32(input) & ((1u << LP_COUNTERS) - 1);
}

bool lp_split_address(const char *text, char host[LP_HOST_SIZE], int *port) {
    const char *colon = strrchr(text, ':'), *end = text + strlen(text), *digits = NULL;
    if (*text == '[') {
        end = strchr(++text, ']');
        if (!end || end == text || (end[1] && end[1] != ':'))
            return false;
        digits = end[1] ? end + 2 : NULL;
    } else if (text + strspn(text, "0123456789") == end) {
        digits = end = text;
    } else if (colon && colon == strchr(text, ':')) {
        end = colon;
        digits = colon + 1;
    }
    uint64_t number = 0;
    if (end - text >= LP_HOST_SIZE ||
        (digits && (!lp_parse_count(digits, &number) || number > UINT16_MAX)))
        return false;
    *port = digits ? (int)number : -1;
    if (end == text)
        snprintf(host, LP_HOST_SIZE, "127.0.0.1");
    else
        snprintf(host, LP_HOST_SIZE, "%.*s", (int)(end - text), text);
    return true;
}

bool lp_parse_listening_address(const char *text, char host[LP_HOST_SIZE], lp_os_address *address) {
    int port;
    if (strlen(text) >= LP_HOST_SIZE || !lp_split_address(text, host, &port) || port < 0)
        return false;
    address->port = (uint16_t)port;
    return lp_os_parse_host(strcmp(host, "localhost") ? host : "127.0.0.1", address);
}
