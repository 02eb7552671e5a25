/* The reader's side of the timer. See timer.h. */
#include "../../base/allocation.h"
#include "../../base/bytes.h"
#include "timer.h"

#include <sys/stat.h>

struct lp_os_timer {
    lp_os_mapping mapping;
    lp_os_handle file, requests;
    lp_timer_board *board;
};

int lp_os_timer_create(lp_os_timer **timer, bool serves_others,
                       char address[LP_TIMER_ADDRESS_SIZE]) {
    LP_KEEP_ERRNO;
    lp_os_timer *made = (lp_os_timer *)lp_calloc(1, sizeof *made);
    int error = made ? lp_os_map(&made->mapping, sizeof *made->board, true) : ENOMEM;
    if (error) {
        lp_free(made);
        return error;
    }
    struct stat status;
    lp_linux_adopt_descriptor(&made->file, made->mapping.handle, &status);
    made->mapping.handle = -1;
    made->board = (lp_timer_board *)made->mapping.base;
    made->board->secret = lp_os_random();
    made->board->pid_namespace = lp_linux_pid_namespace();
    made->requests.descriptor = -1;
    lp_timer_publish(made->board, made->file.descriptor, serves_others ? &made->requests : NULL,
                     address);
    *timer = made;
    return 0;
}

static void wake_agents(lp_timer_board *board) {
    LP_ADD(&board->changes, 1); /* pairs with the load in tend_timers_until_done */
    lp_os_wake(&board->changes);
}

void lp_os_timer_follow(lp_os_timer *timer, const lp_sampling_plan *plan) {
    LP_POKE(&timer->board->period_ns, plan->period_ns);
    LP_POKE(&timer->board->unwinds, plan->unwinds);
    wake_agents(timer->board);
}

/* The program can write anything over the board. */
static bool is_sound_record(const lp_sampler_record *record, const lp_timer_slot *slot) {
    switch (record->kind) {
    case LP_SAW_SAMPLE:
    case LP_SAW_FRAME_CHAIN:
        return record->size <= sizeof slot->content.addresses;
    case LP_SAW_NAME:
        return record->size && record->size <= sizeof slot->content.name &&
               !slot->content.name[record->size - 1];
    case LP_SAW_AGENT:
    case LP_SAW_DEATH:
    case LP_SAW_NO_FREE_SIGNAL:
        return record->size == 0;
    default:
        return false;
    }
}

void lp_os_timer_read(lp_os_timer *timer, const lp_sampler_record_sink *sink) {
    LP_KEEP_ERRNO;
    lp_timer_board *board = timer->board;
    lp_timer_serve_requests(board, timer->file.descriptor, &timer->requests);
    int64_t now = lp_os_monotonic_ns();
    for (size_t i = 0; i < LP_TIMER_SLOTS; i++) {
        /* Pairs with the release in post_slot. */
        if (LP_ACQUIRE(&board->states[i]) != LP_TIMER_SLOT_FILLED)
            continue;
        lp_sampler_record record = board->slots[i].record;
        record.bytes = &board->slots[i].content;
        /* A process in another time namespace has another clock. */
        record.time = record.time > now + LP_SECOND ? now : record.time;
        if (is_sound_record(&record, &board->slots[i]))
            sink->take(sink->context, &record);
        LP_RELEASE(&board->states[i], LP_TIMER_SLOT_FREE); /* pairs with take_slot */
    }
    lp_sampler_record loss = lp_new_sampler_record(LP_SAW_LOST_SAMPLES, 0, 0, now);
    loss.number = LP_PEEK(&board->lost_samples) ? LP_EXCHANGE(&board->lost_samples, 0) : 0;
    if (loss.number)
        sink->take(sink->context, &loss);
}

void lp_os_timer_close(lp_os_timer *timer) {
    LP_POKE(&timer->board->is_closed, 1);
    wake_agents(timer->board);
    lp_os_unmap(&timer->mapping);
    lp_os_close_link(&timer->file);
    lp_os_close_link(&timer->requests);
    lp_free(timer);
}
