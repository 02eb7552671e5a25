/* Sampling by a timer, where perf events cannot be had. timer_board.c is the reader's side, and
 * timer_agent.c runs in each sampled process.
 *
 * They meet on a board in shared memory, which an agent opens through the reader's folder in /proc.
 * A writer takes the first free slot, so few are ever touched, and one that dies costs only that
 * slot. */
#ifndef LAPSE_OS_LINUX_TIMER_H
#define LAPSE_OS_LINUX_TIMER_H

#include "../atomic.h"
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
    lp_sighting sighting; /* its bytes follow */
    union {
        char name[LP_THREAD_NAME_SIZE + 1];
        uint64_t addresses[LP_SAMPLE_DEPTH];
    } content;
} lp_timer_slot;

typedef struct lp_timer_board {
    uint64_t secret; /* also in its address, which outlives it */
    int64_t period_ns;
    uint32_t unwinds, is_closed;
    uint32_t changes; /* to the above; agents sleep on it */
    uint64_t lost_samples;
    uint8_t states[LP_TIMER_SLOTS];
    lp_timer_slot slots[LP_TIMER_SLOTS];
} lp_timer_board;

#endif
