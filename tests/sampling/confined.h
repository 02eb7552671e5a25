/* Recording as a user who is not root, with perf events or with those forbidden. The tests share a
 * folder, which has lapse and OTHER_PROGRAMS. */
#ifndef LAPSE_TESTS_SAMPLING_CONFINED_H
#define LAPSE_TESTS_SAMPLING_CONFINED_H

#include "support/commands.h"

#define RECORD "./lapse record -fo t.lapse "
#define OWN_OUTPUT "LAPSE_OUTPUT=t.lapse LAPSE_OVERWRITE=1 "

extern bool has_perf, uses_timer;

void choose_sampler(void);

#define ADD_WITH_PERF(name) add_test(#name, name, choose_sampler, NULL, NULL)
#define ADD_WITHOUT_PERF(name) add_test(#name " (no perf)", name, choose_sampler, NULL, "timer")
#define WITH_PERF(name) REGISTER_FUNCTION(name, ADD_WITH_PERF(name))
#define WITHOUT_PERF(name) REGISTER_FUNCTION(name, ADD_WITHOUT_PERF(name))
#define BOTH_WAYS(name) REGISTER_FUNCTION(name, ADD_WITH_PERF(name); ADD_WITHOUT_PERF(name))

/* These skip the test if it needs perf events and that user has none. */
void start(process *started, const char *command);
/* Its output stays in `ran`. */
void run(const char *command);

/* The rows of a query of t.lapse, with a space after each. */
const char *rows(const char *sql);
long long number(const char *sql);

#endif
