/* Runs a program or attaches to one, and drains it and its children into one file.
 *
 * The pools are shared memory, so whatever a program finished is recorded however it ends. The
 * caller drives the recorder from one thread, step by step. */
#ifndef LAPSE_RECORD_RECORDER_H
#define LAPSE_RECORD_RECORDER_H

#include "capture/drain/drain.h"
#include "os/tools/processes.h"
#include "os/tools/signal_relay.h"

typedef struct lp_recorder lp_recorder;

/* Takes over `file` and `relay`. The program inherits the environment. A process that has one
 * thread and no other purpose gives a relay, and else null. The recorder then also deals with its
 * signals, and adopts the program's orphans. Returns 0, or an errno value if it could not be run.
 */
int lp_recorder_start(lp_recorder **recorder, const lp_os_file *file, char *const *program,
                      lp_signal_relay *relay);

/* The same for a process that is already running, which can only be sampled. */
int lp_recorder_attach(lp_recorder **recorder, const lp_os_file *file, uint32_t process,
                       const lp_settings *settings);

/* Waits a few milliseconds at most, and drains. False once the program has ended. */
bool lp_recorder_step(lp_recorder *recorder);
/* Once the program has ended: whether more steps are worthwhile, because an instrumented process
 * lives or may be starting, and no signal has asked for the end. */
bool lp_recorder_is_outlived(const lp_recorder *recorder);
/* For one with a relay. As fork: the child goes on, and the parent must only _Exit. */
int lp_recorder_go_to_background(lp_recorder *recorder);

void lp_recorder_kill_program(lp_recorder *recorder);
/* Visits the program and each instrumented process, as far as they still run. */
void lp_recorder_each_process(const lp_recorder *recorder, void (*visit)(void *context, int pid),
                              void *context);
/* NAME=VALUE, which the program and all that it starts inherit. */
const char *lp_recorder_variable(const lp_recorder *recorder);
/* Whether every process that is being recorded is. */
bool lp_recorder_is_suspended(const lp_recorder *recorder);
lp_drain *lp_recorder_drain(const lp_recorder *recorder);

typedef struct lp_recording {
    lp_writer_totals totals;
    unsigned processes; /* instrumented ones so far, or 1 if there are only sampled ones */
    unsigned refused;   /* each has been told of */
    unsigned still_running;
    bool has_ended;
    lp_os_ending ending; /* once a program that it started has ended */
    int write_error;     /* only at the end */
} lp_recording;

lp_recording lp_recorder_status(const lp_recorder *recorder);
/* Completes the file and frees the recorder. If no process was recorded, nothing was written,
 * and a file that was made for this is removed. */
lp_recording lp_recorder_finish(lp_recorder *recorder);

/* Closes a file that got no trace, and removes it if it was made for this. */
void lp_abandon_file(const lp_os_file *file);

#endif
