/* Sampling by a timer, where perf events cannot be had. timer_board.c is the reader's side,
 * timer_agent.c runs in each sampled process, and timer_access.c brings the two together.
 *
 * They meet on a board in shared memory. A writer takes the first free slot, so few are ever
 * touched, and one that dies costs only that slot. */
#ifndef LAPSE_OS_LINUX_TIMER_H
#define LAPSE_OS_LINUX_TIMER_H

#include "../../base/atomic.h"
#include "survey.h"

enum {
    LP_TIMER_SLOTS = 1024
};

typedef enum lp_timer_slot_state {
    LP_TIMER_SLOT_FREE,
    LP_TIMER_SLOT_TAKEN,
    LP_TIMER_SLOT_FILLED
} lp_timer_slot_state;

typedef struct lp_timer_slot {
    lp_sampler_record record; /* its bytes follow */
    union {
        char name[LP_THREAD_NAME_SIZE + 1];
        uint64_t addresses[LP_SAMPLE_DEPTH];
    } content;
} lp_timer_slot;

typedef struct lp_timer_board {
    uint64_t secret;        /* also in its address, which outlives it */
    uint64_t pid_namespace; /* the reader's */
    int64_t period_ns;
    uint32_t unwinds, is_closed;
    uint32_t changes; /* to the above; agents sleep on it */
    uint64_t lost_samples;
    uint8_t states[LP_TIMER_SLOTS];
    lp_timer_slot slots[LP_TIMER_SLOTS];
} lp_timer_board;

/* timer_access.c */

/* For the reader, whose `file` holds the board. `requests` is opened unless it is null. */
void lp_timer_publish(const lp_timer_board *board, int file, lp_os_handle *requests,
                      char address[LP_TIMER_ADDRESS_SIZE]);
void lp_timer_serve_requests(const lp_timer_board *board, int file, const lp_os_handle *requests);
/* For an agent: the quick way, and the one that waits for the reader. Null if it fails. */
lp_timer_board *lp_timer_open_board(const char *address);
bool lp_timer_can_request_board(const char *address);
lp_timer_board *lp_timer_request_board(const char *address, uint32_t *outer_process);

/* timer_agent.c, for the library that is preloaded. These act on its own agent only. */

void lp_timer_report_names(void);
/* Waits until both threads are gone. False if there was no agent. */
bool lp_timer_stop_agent(void);

#endif
