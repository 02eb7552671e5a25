/* Turns the text of a Chrome trace into a stream of events.
 *
 * It takes a bare array of events, an object with traceEvents, samples and stackFrames among other
 * keys, or one event a line. The closing brackets may be missing, and a comma may follow the last
 * event. A file that ends inside an event gives the events before it. */
#ifndef LAPSE_CONVERT_CHROME_PARSER_H
#define LAPSE_CONVERT_CHROME_PARSER_H

#include "convert/chrome/event.h"
#include "convert/importer.h"

/* The event and all that it points to are valid only during the call. */
typedef void lp_chrome_visitor(void *context, const lp_chrome_event *event);

/* Reads the importer's source to its end, or until the importer has failed. */
void lp_chrome_parse(lp_importer *importer, lp_chrome_visitor *visit, void *context);

#endif
