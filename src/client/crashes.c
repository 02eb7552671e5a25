/* Recording a crash, and telling it from a fault that the program survives.
 *
 * A fault that goes to a handler of the program is written as a possible crash, which the drain
 * keeps aside. It is taken back when the handler returns, or when the thread next records something
 * outside it. It counts if the process ends first.
 *
 * A recorder finds these entries whatever becomes of the program. A drain inside the program dies
 * with it, so the thread gives it time to write the files: at a crash, and at the first fault that
 * goes to a handler, which might end the process with _exit. A program that gets a second has
 * evidently survived the first, and is not held up again. */
#include "client.h"

enum {
    LP_CRASH_SIGNALS = 32
};

/* What happens once for each signal, on the first thread to get there. */
typedef struct lp_crash_report {
    uint32_t reporter;
    uint32_t is_done;
} lp_crash_report;

static lp_crash_report crash_reports[LP_CRASH_SIGNALS], first_fault_reports[LP_CRASH_SIGNALS];
static uint32_t covering_lock;

static bool write_fault(lp_thread *thread, lp_crash_state state, const lp_os_fault *fault,
                        bool with_stack) {
    lp_note_system_name(thread->slot);
    lp_entry entry = lp_new_event(LAPSE_EVENT_CRASH, 0, lp_pool_ticks(lp_pool_of(thread)));
    entry.flags = state;
    lp_add_field(&entry, (uint64_t)fault->signal_number);
    lp_add_field(&entry, fault->address);
    if (with_stack)
        lp_write_crash_stack(thread, &entry, fault->interrupted);
    return lp_write(thread, &entry, LP_ESSENTIAL) != 0;
}

static void await_change(uint32_t *word, uint32_t seen) {
    lp_patience patience = {0, 0};
    while (LP_LOAD(word) == seen && lp_wait_for_drain(word, seen, &patience))
        continue;
}

static void save_fault(lp_thread *thread, lp_crash_state state, const lp_os_fault *fault) {
    lp_pool *pool = lp_pool_of(thread);
    uint32_t recorded = LP_LOAD(&pool->crashes_recorded);
    if (!write_fault(thread, state, fault, true) || !lp_has_own_drain())
        return;
    lp_pool_wake_drain(pool);
    await_change(&pool->crashes_recorded, recorded);
}

/* Threads often meet one bug together, and the first of them to return ends the process. False if
 * it was another's to save. */
static bool save_once(lp_crash_report *reports, lp_thread *thread, lp_crash_state state,
                      const lp_os_fault *fault) {
    lp_crash_report *report = &reports[fault->signal_number % LP_CRASH_SIGNALS];
    if (LP_LOAD(&report->is_done))
        return false;
    lp_os_interruptions saved;
    lp_os_block_interruptions(&saved);
    uint32_t reporter = 0, self = lp_os_thread_id();
    bool is_first = LP_REPLACE(&report->reporter, &reporter, self);
    if (is_first) {
        save_fault(thread, state, fault);
        LP_EXCHANGE(&report->is_done, 1);
        lp_os_wake(&report->is_done);
    } else if (reporter != self) {
        await_change(&report->is_done, 0);
    }
    lp_os_restore_interruptions(&saved);
    return is_first;
}

static bool is_in_fault(const lp_thread *thread) {
    return LP_PEEK(&thread->hot.gate) & LP_GATE_IN_FAULT;
}

static void take_fault_back(lp_thread *thread) {
    if (!(LP_CLEAR_BITS(&thread->hot.gate, LP_GATE_IN_FAULT) & LP_GATE_IN_FAULT))
        return;
    lp_thread_update_inline_path(thread);
    write_fault(thread, LP_CRASH_IS_AVERTED, &thread->fault, false);
    uint64_t unused = 0;
    if (thread->fault_is_in_files)
        lp_ask_drain(LP_REQUEST_FLUSH, "", &unused);
}

void lp_note_escape_from_fault(lp_thread *thread) {
    if (is_in_fault(thread) && !lp_os_is_handling(&thread->fault, NULL))
        take_fault_back(thread);
}

/* The process is about to end. If that is the doing of a fault's handler, the fault is the crash.
 */
static void blame_fault_in_handler(lp_thread *thread) {
    if (is_in_fault(thread))
        save_once(crash_reports, thread, LP_CRASH_IS_CERTAIN, &thread->fault);
    take_fault_back(thread);
}

static void report_fault(lp_fault_news news, const lp_os_fault *fault) {
    lp_thread *thread = lp_gates(lapse_detail_self) & LP_GATE_IN_FAULT
                            ? (lp_thread *)lapse_detail_self
                            : lp_writing_thread();
    if (!thread)
        return;
    const bool is_about_the_same =
        news != LP_FAULT_GOES_TO_HANDLER && fault->frame == thread->fault.frame;
    if (is_in_fault(thread) && !is_about_the_same && !lp_os_is_handling(&thread->fault, fault))
        take_fault_back(thread);
    if (news == LP_FAULT_WAS_HANDLED) {
        take_fault_back(thread);
    } else if (news == LP_FAULT_IS_FATAL) {
        blame_fault_in_handler(thread);
        save_once(crash_reports, thread, LP_CRASH_IS_CERTAIN, fault);
    } else if (!is_in_fault(
                   thread)) { /* of a fault and an abort in its handler, the first counts */
        thread->fault = *fault;
        LP_SET_BITS(&thread->hot.gate, LP_GATE_IN_FAULT);
        lp_thread_update_inline_path(thread);
        bool is_first = save_once(first_fault_reports, thread, LP_CRASH_IS_FEARED, fault);
        thread->fault_is_in_files = is_first && lp_has_own_drain();
        if (!is_first)
            write_fault(thread, LP_CRASH_IS_POSSIBLE, fault, false);
    }
}

void lp_note_exit(void) {
    lp_pool *pool = lp_pool_of_this_process();
    if (!pool)
        return;
    if (lp_gates(lapse_detail_self) & LP_GATE_IN_FAULT) {
        lp_note_escape_from_fault((lp_thread *)lapse_detail_self);
        blame_fault_in_handler((lp_thread *)lapse_detail_self);
    }
    LP_EXCHANGE(&pool->is_exiting, 1);
}

void lp_forget_crashes(void) {
    memset(crash_reports, 0, sizeof crash_reports);
    memset(first_fault_reports, 0, sizeof first_fault_reports);
}

void lp_cover_new_crash_handlers(void) {
    lp_pool *pool = lp_client_pool();
    if (lp_first_copy()) {
        lp_first_copy()->cover_new_crash_handlers();
    } else if (pool && pool->settings.catch_crashes && lp_has_drain()) {
        lp_os_interruptions saved;
        lp_lock(&covering_lock, &saved);
        lp_os_catch_crashes(report_fault);
        lp_unlock(&covering_lock, &saved);
    }
}

void lp_prepare_for_crash(lp_pool *pool) {
    if (lp_first_copy()) {
        lp_first_copy()->prepare_for_crash(pool);
        return;
    }
    lp_cover_new_crash_handlers();
    if (pool->settings.catch_crashes)
        lp_os_prepare_thread_for_crash();
}
