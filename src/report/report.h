/* A report: one HTML file with the viewer, and the server's answers to what that viewer will ask.
 *
 *     contents.c  the rows that it has, without what is private
 *     tables.c    the answers behind the findings and the panels
 *     timeline.c  tiles, as fine as there is room for
 *     answers.c   asking the server, and keeping its replies within the size
 *     page.c      the file
 *
 * Nothing here reads the trace, so a report and the viewer cannot disagree. viewer/src/net/kept/
 * is the other half. */
#ifndef LAPSE_REPORT_REPORT_H
#define LAPSE_REPORT_REPORT_H

#include "server/service.h"

#define LP_USUAL_REPORT_BYTES 5000000
#define LP_LEAST_REPORT_BYTES (1 << 20)
#define LP_MOST_REPORT_BYTES (256 << 20)

typedef struct lp_report_wishes {
    int64_t from, to; /* INT64_MIN and INT64_MAX for the whole trace */
    const char *base; /* the trace to compare with, or null */
    size_t most_bytes;
    bool with_sources, with_arguments, with_host, with_images;
    bool scans_all; /* however many zones that is */
    int socket;     /* it gives up when that is closed; or -1 */
} lp_report_wishes;

/* Appends the file to `html`. Returns the status that a route would have, with the cause of a
 * failure in `error`. */
lp_status lp_make_report(lp_service *service, const lp_report_wishes *wishes, lp_buffer *html,
                         lapse_error *error);

#endif
