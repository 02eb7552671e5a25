/* The trace's summary, its rows and its cores: cut to size, and without what is private. */
#include "base/map.h"
#include "query/names.h"
#include "report/reporter.h"
#include "text/units.h"

#include <stdio.h>
#include <stdlib.h>

#define MOST_TRACKS 256
/* Of the other lists, for so many tracks. */
#define SHARE_OF_SERIES 4
#define SHARE_OF_FRAME_SETS 32

static void copy_first(lp_json *json, const char *key, lapse_text array, size_t most) {
    lp_json_begin_array(json, key);
    LP_FOR_EACH_PART (element, array) {
        if (!most--)
            break;
        lp_copy_reply_part(json, &element);
    }
    lp_json_end_array(json);
}

/* The warnings are an answer of their own, and a folder's name may be a user's. */
static void cut_summary(const lp_reporter *self, lapse_text trace, lp_json *json) {
    lp_json_begin_object(json, NULL);
    LP_FOR_EACH_PART (member, trace) {
        if (lp_text_is(member.key, "path"))
            lp_json_string(json, "path", lp_base_name(self->service->options.path));
        else if (lp_text_is(member.key, "compare_with"))
            lp_json_string(json, "compare_with",
                           self->wishes->base ? lp_base_name(self->wishes->base) : "");
        else if (lp_text_is(member.key, "live"))
            lp_json_null(json, "live");
        else if (lp_text_is(member.key, "warnings"))
            copy_first(json, "warnings", member.value, 0);
        else
            lp_copy_reply_part(json, &member);
    }
    lp_json_end_object(json);
}

typedef struct weighed_row {
    lapse_text row;
    int64_t weight;
} weighed_row;

static int compare_weights(const void *left, const void *right, void *by_place) {
    const weighed_row *a = left, *b = right;
    int order = *(const bool *)by_place ? 0 : LP_COMPARE(b->weight, a->weight);
    return order ? order : LP_COMPARE(a->row.bytes, b->row.bytes);
}

/* Keeps the rows with the most events in their order, and notes their processes. */
static void copy_busiest(lp_json *json, const char *key, lapse_text array, size_t most,
                         lp_map *processes) {
    static const char *const counts[] = {"zones", "samples", "marks", "lock_events", "count"};
    weighed_row *rows = calloc(lp_reply_length(array) + 1, sizeof *rows);
    size_t count = 0;
    json->out.failed |= !rows;
    if (!rows)
        return;
    LP_FOR_EACH_PART (element, array) {
        rows[count].row = element.value;
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
            rows[count].weight =
                lp_wrapping_add(rows[count].weight, lp_reply_number(element.value, counts[i]));
        count++;
    }
    lp_sort(rows, count, sizeof *rows, compare_weights, &(bool){false});
    count = LP_MIN(count, most);
    lp_sort(rows, count, sizeof *rows, compare_weights, &(bool){true});
    lp_json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) {
        lp_copy_reply_part(json, &(lp_reply_part){lp_text_of(""), rows[i].row, {0}});
        json->out.failed |=
            !lp_map_insert(processes, (uint64_t)lp_reply_number(rows[i].row, "process"));
    }
    lp_json_end_array(json);
    free(rows);
}

static bool is_private(const lp_reporter *self, lapse_text property) {
    lapse_text name = lp_reply_member(property, "name");
    return (lp_text_is(name, "\"host\"") && !self->wishes->with_host) ||
           (lp_text_is(name, "\"command_line\"") && !self->wishes->with_arguments);
}

static void copy_process(const lp_reporter *self, lp_json *json, lapse_text process,
                         size_t most_properties) {
    lp_json_begin_object(json, NULL);
    LP_FOR_EACH_PART (member, process)
        if (!lp_text_is(member.key, "properties"))
            lp_copy_reply_part(json, &member);
    lp_json_begin_array(json, "properties");
    size_t count = 0;
    LP_FOR_EACH_PART (property, lp_reply_member(process, "properties"))
        if (!is_private(self, property.value) && count++ < most_properties)
            lp_copy_reply_part(json, &property);
    lp_json_end_array(json);
    lp_json_end_object(json);
}

static void cut_contents(const lp_reporter *self, lapse_text contents, size_t most, lp_json *json) {
    lp_map shown = {0};
    lp_json_begin_object(json, NULL);
    LP_FOR_EACH_PART (member, contents) {
        if (lp_text_is(member.key, "tracks"))
            copy_busiest(json, "tracks", member.value, most, &shown);
        else if (lp_text_is(member.key, "series"))
            copy_busiest(json, "series", member.value, most / SHARE_OF_SERIES, &shown);
        else if (lp_text_is(member.key, "frame_sets"))
            copy_busiest(json, "frame_sets", member.value, LP_MAX(most / SHARE_OF_FRAME_SETS, 1),
                         &shown);
        else if (lp_text_is(member.key, "sets_with_images"))
            copy_first(json, "sets_with_images", member.value,
                       self->wishes->with_images ? most : 0);
        else if (!lp_text_is(member.key, "processes"))
            lp_copy_reply_part(json, &member);
    }
    lp_json_begin_array(json, "processes");
    size_t place = 0;
    LP_FOR_EACH_PART (process, lp_reply_member(contents, "processes"))
        if (place++ < most || lp_map_find(&shown, (uint64_t)lp_reply_number(process.value, "id")))
            copy_process(self, json, process.value, most);
    lp_json_end_array(json);
    lp_json_end_object(json);
    lp_map_free(&shown);
}

static void note_omitted_rows(lp_reporter *self, lapse_text all, const char *key,
                              const char *words) {
    size_t count = lp_reply_length(lp_reply_member(all, key));
    size_t kept = lp_reply_length(lp_reply_member(lp_buffer_text(&self->contents), key));
    if (kept < count)
        lp_leave_out(self, "The timeline has %s of the %s %s.", lp_count_label(kept).text,
                     lp_count_label(count).text, words);
}

/* They come in order of machine. */
static void cut_cores(const lp_reporter *self, lapse_text cores, lp_json *json) {
    lapse_text last_host = {0};
    char machine[32] = "";
    unsigned machines = 0, count = 0;
    lp_json_begin_object(json, NULL);
    lp_json_begin_array(json, "cores");
    LP_FOR_EACH_PART (core, cores) {
        if (count++ == MOST_TRACKS)
            break;
        lp_json_begin_object(json, NULL);
        LP_FOR_EACH_PART (member, core.value) {
            if (self->wishes->with_host || !lp_text_is(member.key, "host")) {
                lp_copy_reply_part(json, &member);
                continue;
            }
            if (!machines || lp_text_compare(member.value, last_host) != 0)
                (void)snprintf(machine, sizeof machine, "machine %u", ++machines);
            last_host = member.value;
            lp_json_string(json, "host", machine);
        }
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
    lp_json_end_object(json);
}

/* Takes over the reply. */
static bool keep_as(lp_reporter *self, lp_json *json, lp_buffer *kept) {
    lp_check_report_memory(self, !json->out.failed);
    lp_buffer_free(kept);
    if (json->out.failed)
        lp_buffer_free(&json->out);
    *kept = json->out;
    *json = (lp_json){0};
    lp_gather(self, lp_buffer_text(kept));
    return lp_keep_gathered(self, self->whole_room / 8);
}

static lapse_text ask_for_what_must_be(lp_reporter *self, const char *route) {
    lapse_text reply = lp_ask(self, NULL, route, "%s", "");
    if (!reply.size)
        lp_fail_report(self, LP_STATUS_FAILED, "%s", self->refusal.text);
    return reply;
}

void lp_keep_contents(lp_reporter *self) {
    lp_json json = {0};
    cut_summary(self, ask_for_what_must_be(self, "trace"), &json);
    bool fits = keep_as(self, &json, &self->trace);

    lapse_text all = ask_for_what_must_be(self, "contents");
    for (size_t most = MOST_TRACKS; fits; most /= 2) {
        cut_contents(self, all, most, &json);
        if (keep_as(self, &json, &self->contents))
            break;
        fits = most > 0;
    }
    if (!fits)
        lp_fail_report(
            self, LP_STATUS_TOO_LARGE,
            "The names of the trace's processes alone are too long for a report of this size.");
    note_omitted_rows(self, all, "tracks", "threads, those with the most events");
    note_omitted_rows(self, all, "series", "plots and memory pools");
    note_omitted_rows(self, all, "frame_sets", "sets of frames");

    if (!lp_reply_number(lp_buffer_text(&self->trace), "has_switches"))
        return;
    lapse_text cores = lp_reply_member(lp_ask(self, NULL, "cores", "%s", ""), "cores");
    cut_cores(self, cores, &json);
    if (!keep_as(self, &json, &self->cores) || lp_reply_length(cores) > MOST_TRACKS)
        lp_leave_out(self, "The timeline lacks some of the %s cores.",
                     lp_count_label(lp_reply_length(cores)).text);
}
