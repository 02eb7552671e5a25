#include "report/reporter.h"
#include "text/units.h"

#include <stdlib.h>

/* For the last answer, which says what the report has. */
#define ROOM_FOR_OUTLINE 16384

static void choose_span(lp_reporter *self) {
    const lp_report_wishes *wishes = self->wishes;
    int64_t end = lp_reply_number(lp_buffer_text(&self->trace), "end");
    self->is_whole = wishes->from <= 0 && wishes->to >= end;
    self->scanned = self->span = (lp_report_span){LP_MAX(wishes->from, 0), LP_MIN(wishes->to, end)};
    if (!self->is_whole && self->span.from >= self->span.to)
        lp_fail_report(self, LP_STATUS_BAD_REQUEST,
                       "The range has nothing of the trace, which ends at %s.",
                       lp_time_label(end).text);
}

static void put_span(lp_json *json, const char *key, lp_report_span span) {
    lp_json_begin_object(json, key);
    lp_json_int(json, "begin", span.from);
    lp_json_int(json, "end", span.to);
    lp_json_end_object(json);
}

/* A `ReportOutline`. */
static void keep_outline(lp_reporter *self) {
    lp_json json = {0};
    lp_json_begin_object(&json, NULL);
    put_span(&json, "range", self->span);
    lp_json_bool(&json, "whole", self->is_whole);
    put_span(&json, "scanned", self->scanned);
    lp_json_bool(&json, "with_sources", self->wishes->with_sources);
    lp_json_bool(&json, "with_arguments", self->wishes->with_arguments);
    lp_json_bool(&json, "with_host", self->wishes->with_host);
    lp_json_bool(&json, "with_images", self->wishes->with_images);
    lp_json_begin_array(&json, "detailed_frames");
    for (size_t i = 0; i < self->frame_count; i++)
        if (self->frames[i].resolution == 1)
            lp_json_int(&json, NULL, self->frames[i].number);
    lp_json_end_array(&json);
    lp_json_begin_array(&json, "left_out");
    lp_put_bytes(&json.out, self->left_out.out.bytes, self->left_out.out.size);
    lp_json_end_array(&json);
    lp_json_end_object(&json);
    self->route = "report/outline";
    lp_buffer_clear(&self->query);
    lp_gather(self, lp_buffer_text(&json.out));
    self->room += ROOM_FOR_OUTLINE;
    lp_check_report_memory(self, lp_keep_gathered(self, self->room) && !json.out.failed &&
                                     !self->left_out.out.failed);
    lp_buffer_free(&json.out);
}

lp_status lp_make_report(lp_service *service, const lp_report_wishes *wishes, lp_buffer *html,
                         lapse_error *error) {
    lp_reporter self = {service, wishes, .status = LP_STATUS_OK, .error = error};
    size_t bare_size = lp_size_of_bare_page();
    if (!bare_size)
        lp_fail_report(&self, LP_STATUS_UNAVAILABLE,
                       "This lapse was built without the viewer, which a report holds.");
    self.room = self.whole_room =
        wishes->most_bytes - LP_MIN(bare_size + ROOM_FOR_OUTLINE, wishes->most_bytes);
    void (*const steps[])(lp_reporter *) = {lp_keep_contents, choose_span, lp_keep_tables,
                                            lp_keep_timeline, keep_outline};
    for (size_t i = 0; i < sizeof steps / sizeof *steps && self.status == LP_STATUS_OK; i++)
        steps[i](&self);
    if (self.status == LP_STATUS_OK)
        lp_write_page(html, self.parts, self.part_count);
    lp_check_report_memory(&self, !html->failed);

    for (size_t i = 0; i < self.part_count; i++)
        lp_buffer_free(&self.parts[i].packed);
    free(self.parts);
    lp_buffer *buffers[] = {&self.reply, &self.query,    &self.gathered.out, &self.left_out.out,
                            &self.trace, &self.contents, &self.cores};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        lp_buffer_free(buffers[i]);
    return self.status;
}
