/* An explanation in one sentence, which names each thread from the path's own to the one to blame:
 * "main waited 66 ms for Worker, which was blocked in lookup_asset behind Streamer, which was
 * running stream for 65 ms". */
#ifndef LAPSE_KINDS_PATH_SENTENCE_H
#define LAPSE_KINDS_PATH_SENTENCE_H

#include "kinds/path/explanation.h"

/* Of an explanation whose blame is known. False if memory ran out or the work was cancelled. */
bool lp_put_sentence(lp_buffer *out, lp_history *history, const lp_explanation *explanation);
/* Appends a track's name, with its process or rank unless that is the one of `own`. */
void lp_put_thread_apart(lp_buffer *out, const lapse_trace *trace, lapse_id track, lapse_id own);

#endif
