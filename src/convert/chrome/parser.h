/* Turns the text of a Chrome trace into a stream of events.
 *
 * It takes a bare array of events, an object with traceEvents, samples and stackFrames among other
 * keys, or one event a line. Brackets and commas between events may be missing or to spare. An
 * event that cannot be read is left out with a warning, and a file that ends inside an event gives
 * the events before it. All but metadata and stack frames come with a time. */
#ifndef LAPSE_CONVERT_CHROME_PARSER_H
#define LAPSE_CONVERT_CHROME_PARSER_H

#include "convert/chrome/relay.h"
#include "convert/importer.h"

/* Reads the importer's source to its end, or until the consumer refuses. Meanwhile the consumer
 * may use all of the importer but its source. */
void lp_chrome_parse(lp_importer *importer, lp_chrome_consumer *consume, void *context);

#endif
