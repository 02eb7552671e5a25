/* The insides of making a report. See report.h.
 *
 * Failure is sticky. A question that the server refuses is no failure: its answer is left out, and
 * the report says so. */
#ifndef LAPSE_REPORT_REPORTER_H
#define LAPSE_REPORT_REPORTER_H

#include "report/reply_text.h"
#include "report/report.h"

/* The most frames that the timeline has in more detail than the rest. */
#define LP_DETAILED_FRAMES 5

typedef struct lp_report_span {
    int64_t from, to;
} lp_report_span;

/* The columns of a tile's item that hold its times. For a moment they are the same. */
typedef struct lp_item_times {
    unsigned begin, end;
} lp_item_times;

/* Replies, deflated: answers, or else all the tiles of a route for a span at one resolution. */
typedef struct lp_kept_part {
    lp_buffer packed; /* empty once a finer one has taken its place */
    const char *route;
    lp_item_times times;
    lp_report_span span;
    int64_t resolution;
} lp_kept_part;

typedef struct lp_detailed_frame {
    int64_t number;
    lp_report_span span; /* with a margin */
    int64_t resolution;  /* of its zones; 0 if there was no room for any */
} lp_detailed_frame;

typedef struct lp_reporter {
    lp_service *service;
    const lp_report_wishes *wishes;
    lp_status status;
    lapse_error *error;

    lp_buffer reply;   /* the last */
    lp_buffer query;   /* its parameters, without the scope */
    const char *route; /* likewise */
    lapse_error refusal;

    lp_json gathered; /* answers for the next part */
    lp_kept_part *parts;
    size_t part_count, part_capacity;
    size_t room, whole_room; /* for parts, in bytes of the page: what is left, and at first */
    lp_json left_out;        /* sentences, as the elements of an array */

    lp_buffer trace, contents, cores; /* those replies as they are kept */
    lp_report_span span;              /* what the report is about */
    bool is_whole;
    lp_report_span scanned; /* the part of that for which all zones are read */
    lp_detailed_frame frames[LP_DETAILED_FRAMES];
    size_t frame_count;
    int64_t resolution; /* of the zones elsewhere */
} lp_reporter;

/* answers.c */

/* Only the first counts. */
void lp_fail_report(lp_reporter *self, lp_status status, const char *format, ...)
    LAPSE_PRINTF(3, 4);
void lp_check_report_memory(lp_reporter *self, bool succeeded);
void lp_leave_out(lp_reporter *self, const char *format, ...) LAPSE_PRINTF(2, 3);

/* Returns the reply, which lasts until the next call; or an empty text, with the cause in
 * `refusal`. The query is as in a URL, but nothing in it is escaped. The viewer gets the answer
 * when it asks that query, and knows nothing of `scope`, which may be null. */
lapse_text lp_ask(lp_reporter *self, const lp_report_span *scope, const char *route,
                  const char *query, ...) LAPSE_PRINTF(4, 5);
int64_t lp_count_reported_zones(lp_reporter *self, lp_report_span span);
/* Adds a reply to `gathered`, as the answer to the last question. */
void lp_gather(lp_reporter *self, lapse_text reply);
/* Makes a part of what has been gathered, unless it would take more than `most` bytes. Either way
 * it starts anew. */
bool lp_keep_gathered(lp_reporter *self, size_t most);

/* False, with nothing to free, if it would take more than `most` bytes. */
bool lp_pack_part(lp_reporter *self, lapse_text json, size_t most, lp_kept_part *part);
/* Takes it over. */
void lp_add_part(lp_reporter *self, lp_kept_part *part);
void lp_drop_part(lp_reporter *self, size_t index);

/* page.c */

/* In the page. */
size_t lp_size_of_part(size_t packed_size);
/* The most that is packed into so many bytes of it. */
size_t lp_packed_size_within(size_t size);
/* Without any part; 0 if this build has no viewer. */
size_t lp_size_of_bare_page(void);
void lp_write_page(lp_buffer *html, const lp_kept_part *parts, size_t count);

/* The steps, in their order. */

void lp_keep_contents(lp_reporter *self);
void lp_keep_tables(lp_reporter *reporter);
void lp_keep_timeline(lp_reporter *self);

#endif
