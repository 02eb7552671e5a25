/* What definitions are called, the same for every command and the viewer. Strings last as long as
 * the trace's own. */
#ifndef LAPSE_QUERY_NAMES_H
#define LAPSE_QUERY_NAMES_H

#include "store/owners.h"
#include "text/text.h"

#include <lapse/reader.h>

/* A definition's name, or what stands in for an empty one: the function or "(unnamed)" for a site,
 * "main" for a frame set, "default" for a memory pool. "" for id 0. */
const char *lp_name_of(const lapse_trace *trace, lapse_id id);
/* A process's name without its rank; "" for null. */
const char *lp_program_name(const lapse_definition *process);
/* Whether a site has no name of its own, so that its zones count under their run-time names. */
bool lp_site_is_nameless(const lapse_trace *trace, lapse_id site);
bool lp_site_is_gpu(const lapse_trace *trace, lapse_id site);

/* A thread's or fiber's own name. In a trace of several processes, a main thread that has none and
 * was only watched from outside has that of its program. Else "". */
const char *lp_thread_name(const lapse_trace *trace, const lapse_definition *track);

/* Appends the name of a track's owner or of a process, or else "main", "thread 4711" and the like.
 * Nothing for id 0. */
void lp_put_track_name(lp_buffer *out, const lapse_trace *trace, lapse_id track);
/* Append "file:line", " (file:line)" and "name (file:line)", with the last part of the path, as far
 * as known. */
void lp_put_place(lp_buffer *out, const lapse_trace *trace, lapse_id id);
void lp_put_place_in_brackets(lp_buffer *out, const lapse_trace *trace, lapse_id id);
void lp_put_name_and_place(lp_buffer *out, const lapse_trace *trace, lapse_id id);
/* A name that tells a site from the others: with its place if another site has the name too. */
void lp_put_distinct_name(lp_buffer *out, const lapse_trace *trace, lapse_id id);
/* The last part of a path. */
const char *lp_base_name(const char *path);

#endif
