/* Reads stacks back from traces as the files have them: nothing here looks up a symbol. */
#ifndef LAPSE_TESTS_STACKS_SUPPORT_H
#define LAPSE_TESTS_STACKS_SUPPORT_H

#include "support/commands.h"
#include "support/files.h"
#include "support/trace_builder.h"

#define RUN(...) run_script(0, __VA_ARGS__)
#define RECORD(arguments) RUN(LAPSE_PROGRAM " record -f -o t.lapse -- " SUBJECT " " arguments)

/* A pattern as fnmatch takes it. */
#define assert_like(text, pattern) check_like(text, pattern, __FILE__, __LINE__)
void check_like(const char *text, const char *pattern, const char *file, int line);

/* Innermost first, as in "leaf:12 < +inlined:30 < caller:7". Valid until the next call. */
const char *describe_stack(const lapse_trace *trace, lapse_stack_id id);
/* That of the first zone or message with this name or text, or of the first event of a type that
 * has this size; "absent" if there is none. */
const char *zone_stack(const char *path, const char *name);
const char *message_stack(const char *path, const char *text);
const char *event_stack(const char *path, lapse_event_type type, uint64_t size);

#define ANY_SIZE UINT64_MAX

#endif
