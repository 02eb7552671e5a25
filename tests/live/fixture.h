/* What the live tests share: the program in subject.c, and ways to attach to it. */
#ifndef LAPSE_TESTS_LIVE_FIXTURE_H
#define LAPSE_TESTS_LIVE_FIXTURE_H

#include "client/scenario.h"
#include "record/session.h"
#include "support/commands.h"

#define PATIENCE_NS (60 * LP_SECOND)
#define INFO(key) reported("info " TRACE, key)
#define COUNTS "select name, count(*) from zones group by name order by name"

/* The subject, and the port that it was last found to listen on. */
extern process subject;
extern int port;

/* `prefix` is variables, and perhaps a command that runs the subject. */
void start_subject(const char *prefix);
/* The same with LAPSE_LISTEN=0, and finds the port. */
void start_listening_subject(const char *prefix);
void find_port(void);
/* Gives it a line, and returns its answer. */
long order(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Asks until it gives that answer. */
void await_answer(const char *question, long answer);

/* Starts `lapse record --connect` into TRACE, and waits until it has attached. */
void start_reader(process *reader, const char *flags);
/* Ends it as Ctrl-C does. */
void detach_reader(process *reader);

/* Runs `lapse control`, which must succeed, and returns its CSV without the titles. */
const char *control(const char *words);

lp_os_file fresh_file(const char *path);
lp_session *attach_session(const char *path);

#endif
