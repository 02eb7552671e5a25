#include "os/tools/connections.h"
#include "report/reporter.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

/* Higher ones take several times as long over rows of numbers, and gain a few percent. */
#define PACKING_LEVEL 4

void lp_fail_report(lp_reporter *self, lp_status status, const char *format, ...) {
    if (self->status != LP_STATUS_OK)
        return;
    self->status = status;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(self->error->text, sizeof self->error->text, format, arguments);
    va_end(arguments);
}

void lp_check_report_memory(lp_reporter *self, bool succeeded) {
    if (!succeeded)
        lp_fail_report(self, LP_STATUS_FAILED, "Memory ran out.");
}

void lp_leave_out(lp_reporter *self, const char *format, ...) {
    char sentence[400];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    lp_json_string(&self->left_out, NULL, sentence);
}

static void split_query(char *query, lp_request *request) {
    for (char *pair; (pair = strsep(&query, "&"));) {
        const char *name = strsep(&pair, "=");
        if (pair)
            request->parameters[request->parameter_count++] = (lp_parameter){name, pair};
    }
}

lapse_text lp_ask(lp_reporter *self, const lp_report_span *scope, const char *route,
                  const char *query, ...) {
    va_list arguments;
    va_start(arguments, query);
    lp_buffer_clear(&self->query);
    lp_put_vformat(&self->query, query, arguments);
    va_end(arguments);
    self->route = route;
    lp_buffer_free(&self->reply);
    if (lp_os_peer_has_left(self->wishes->socket))
        lp_fail_report(self, LP_STATUS_CANCELLED, "The request was cancelled.");

    lp_buffer all = {0};
    lp_put_chars(&all, lp_buffer_chars(&self->query));
    if (scope)
        lp_put_format(&all, "&from=%" PRId64 "&to=%" PRId64, scope->from, scope->to);
    lp_put_bytes(&all, "", 1);
    lp_check_report_memory(self, !all.failed && !self->query.failed);
    lp_request request = {.route = route,
                          .socket = self->wishes->socket,
                          .takes_any_width = true,
                          .status = self->status};
    if (self->status == LP_STATUS_OK) {
        split_query((char *)all.bytes, &request);
        if (self->wishes->base)
            request.parameters[request.parameter_count++] =
                (lp_parameter){"base", self->wishes->base};
        lp_service_answer(self->service, &request);
    }
    lp_buffer_free(&all);
    self->reply = request.reply.out;
    self->refusal = request.error;
    return lp_request_failed(&request) ? lp_text_of("") : lp_buffer_text(&self->reply);
}

int64_t lp_count_reported_zones(lp_reporter *self, lp_report_span span) {
    bool is_all = self->is_whole && span.from == self->span.from && span.to == self->span.to;
    return lp_reply_number(
        is_all ? lp_buffer_text(&self->trace) : lp_ask(self, &span, "counts", "%s", ""), "zones");
}

void lp_gather(lp_reporter *self, lapse_text reply) {
    lp_json *json = &self->gathered;
    if (!reply.size)
        return;
    if (!json->depth)
        lp_json_begin_array(json, NULL);
    lp_json_begin_array(json, NULL);
    lp_json_string(json, NULL, self->route);
    lp_json_text(json, NULL, lp_buffer_text(&self->query));
    lp_copy_reply_part(json, &(lp_reply_part){lp_text_of(""), reply, {0}});
    lp_json_end_array(json);
}

bool lp_keep_gathered(lp_reporter *self, size_t most) {
    lp_json *json = &self->gathered;
    if (!json->depth)
        return true;
    lp_json_end_array(json);
    lp_check_report_memory(self, !json->out.failed);
    lp_kept_part part = {0};
    bool fits = lp_pack_part(self, lp_buffer_text(&json->out), LP_MIN(most, self->room), &part);
    if (fits)
        lp_add_part(self, &part);
    lp_buffer_free(&json->out);
    *json = (lp_json){0};
    return fits;
}

/* zlib gives up as soon as the room is full. */
bool lp_pack_part(lp_reporter *self, lapse_text json, size_t most, lp_kept_part *part) {
    uLongf size = LP_MIN(lp_packed_size_within(most), compressBound(json.size));
    uint8_t *room = lp_buffer_room(&part->packed, size);
    int result = room ? compress2(room, &size, (const Bytef *)json.bytes, json.size, PACKING_LEVEL)
                      : Z_MEM_ERROR;
    lp_check_report_memory(self, result != Z_MEM_ERROR);
    part->packed.size = size;
    if (result != Z_OK)
        lp_buffer_free(&part->packed);
    return result == Z_OK;
}

void lp_add_part(lp_reporter *self, lp_kept_part *part) {
    if (!LP_RESERVE(self->parts, self->part_capacity, self->part_count + 1)) {
        lp_check_report_memory(self, false);
        lp_buffer_free(&part->packed);
        return;
    }
    self->room -= lp_size_of_part(part->packed.size);
    self->parts[self->part_count++] = *part;
}

void lp_drop_part(lp_reporter *self, size_t index) {
    self->room += lp_size_of_part(self->parts[index].packed.size);
    lp_buffer_free(&self->parts[index].packed);
}
