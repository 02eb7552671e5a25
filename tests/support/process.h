/* Running real programs from a cmocka test. Anything that goes wrong, or takes over three minutes,
 * fails the test. LAPSE_PROGRAM is the path of the lapse program. */
#ifndef LAPSE_TESTS_SUPPORT_PROCESS_H
#define LAPSE_TESTS_SUPPORT_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct process {
    pid_t pid;
    int input, output_file, error_file;
    int status; /* as a shell gives it: the exit code, or 128 and the signal */
    /* What it has printed so far, after process_wait or process_await. */
    char output[16384], error[16384];
} process;

/* Runs `env COMMAND` through the shell, so that the command may start with VARIABLE=VALUE and the
 * pid is the program's. It has a process group of its own, and a pipe as its standard input. */
void process_start(process *started, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Closes its input, waits for its end, and returns the status. */
int process_wait(process *running);
/* Both of the above. */
int process_run(process *finished, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Waits until its standard output or error holds `text`, and returns what follows that. */
const char *process_await(process *running, const char *text);
/* Writes to its standard input. */
void process_tell(process *running, const char *text);
/* Sends SIGSTOP, and waits until all its threads have stopped. */
void process_stop(process *running);

/* Binds a socket to a free port on loopback, and returns it. While it is open the system gives the
 * port to nobody else, but a program that is told the number can listen there. */
int reserve_port(int *port);

/* For test.c: a fresh working folder, and its removal, which also kills what is still running. */
void enter_scratch_folder(void);
void leave_scratch_folder(void);

bool file_exists(const char *path);
void sleep_ms(int milliseconds);

#endif
