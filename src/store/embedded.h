/* Long texts in a trace. Each is cut into definitions that differ only in `detail`, which has a
 * piece, and in `number`, which has its offset. */
#ifndef LAPSE_STORE_EMBEDDED_H
#define LAPSE_STORE_EMBEDDED_H

#include "format/encoder.h"

#include <lapse/reader.h>

#define LP_MAX_EMBEDDED_BYTES (16 << 20)

/* `like` has the kind, and the name, file and line that tell the text from others. */

/* False if memory runs out. */
bool lp_embed_text(lp_encoder *encoder, lapse_definition like, lapse_text text);
/* Appends it to `text`, unless that is null. False if the trace does not have it. */
bool lp_read_embedded_text(const lapse_trace *trace, lapse_definition like, lp_buffer *text);

#endif
