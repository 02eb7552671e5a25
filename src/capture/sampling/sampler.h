/* The sampler: the part of a drain that records samples and context switches.
 *
 * Inside a program it watches that process. In the recorder it watches the program and all its
 * descendants, whether they have a pool or not. It runs while something is asked for and the drain
 * has an output. Suspending does not stop it, so that a resume misses nothing: what was seen
 * meanwhile is left out by its time.
 *
 * The recorder takes context switches even if nothing is asked for. It then follows all processes
 * from their start as ever, but a process gets into the trace only by its own pool. */
#ifndef LAPSE_CAPTURE_SAMPLING_SAMPLER_H
#define LAPSE_CAPTURE_SAMPLING_SAMPLER_H

#include "../../os/sampling.h"
#include "../drain/source.h"
#include "code_map.h"

/* Null if memory runs out. */
lp_sampler *lp_sampler_create(lp_drain *drain);
void lp_sampler_destroy(lp_sampler *sampler);
/* For a forked child, which must not hold on to its parent's perf events. */
void lp_sampler_abandon_in_child(lp_drain *drain);

/* For the recorder. */

/* Whether programs will have to run the timer's agent. */
bool lp_sampling_needs_agents(const lp_sampling_config *config);
/* What an agent is started with; null if there can be no timer. */
const char *lp_sampler_timer_address(lp_drain *drain);
/* Before the child has replaced its program. `settings` are null unless they ask for something. */
void lp_sampler_adopt_child(lp_drain *drain, uint32_t child, char *const *program,
                            const lp_settings *settings, bool adds_switches);
/* In place of that, for a process that is running. It starts with the next step. */
void lp_sampler_attach(lp_drain *drain, uint32_t process, const lp_sampling_config *config);
/* Lets it look for code in chroots and other mount namespaces too. */
void lp_sampler_watch_roots(lp_drain *drain, lp_root_watcher *watcher, void *context);
/* Says which process a new source is, by an id that means something to the recorder. */
void lp_sampler_place_source(lp_source *source, uint32_t process_id);
/* Stops it until the next step. Perf events do not survive a fork. */
void lp_sampler_interrupt(lp_drain *drain);
/* How it samples, if that has not been said already; else an empty text. */
const char *lp_sampler_unreported_method(const lp_drain *drain);

/* For requests and controls. */

/* Changes one part of the configuration. Returns 0, EINVAL, or ENOTSUP if that cannot be recorded
 * here. */
int lp_sampler_change(lp_drain *drain, lp_sampling_part part, int64_t value);
/* Adds `wish` to the configuration, and follows child processes too, until every borrower has given
 * it back. It starts no timer for that, since one would outlast the loan. */
void lp_sampler_borrow(lp_drain *drain, const lp_sampling_config *wish);
void lp_sampler_give_back(lp_drain *drain);
/* Whether that part is on, as far as is known. */
bool lp_sampler_records(const lp_drain *drain, lp_sampling_part part);
/* How it was last recorded, or why it is missing; an empty text if it never was asked for. */
const char *lp_sampler_method(const lp_drain *drain, lp_sampling_part part);
/* The first process that it saw, or 0. */
lapse_id lp_sampler_first_process(const lp_drain *drain);

/* For the rest of the drain. */

/* Starts or stops it as need be. */
void lp_sampler_step(lp_sampler *sampler);
/* After a source's round: writes what was seen up to where all sources have come, or with a closing
 * one, up to where that has. True if the drain should not sleep long. */
bool lp_sampler_catch_up(lp_source *source);
/* Whether a process belongs in the trace even if it records nothing itself. */
bool lp_sampler_shows_all(const lp_sampler *sampler);
void lp_sampler_note_new_source(lp_source *source);
void lp_sampler_forget_source(lp_source *source);
/* The timer may never have seen that thread, and so never tell of its end. */
void lp_sampler_note_ended_thread(const lp_reader *reader);
/* `thread` is 0 for the whole process. */
void lp_sampler_note_pause(lp_source *source, uint32_t thread, bool is_paused, int64_t time);

/* A process or thread has one definition, whoever sees it first. These put the sampler's id into
 * the one that the source is about to make, or leave it 0. */
void lp_sampler_share_process(lp_source *source, lapse_definition *definition);
void lp_sampler_share_thread(lp_source *source, lapse_definition *definition);

#endif
