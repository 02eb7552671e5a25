/* Crashes on Windows: exceptions that nothing handles, and abort. Each is reported as the signal
 * that Linux has for it, and then goes where it would have gone.
 *
 * A program may put its own filter over ours and pass on to ours in turn. Covering that one with
 * the same function would loop, so each covering is a layer with its own function. */
#include "../crashes.h"
#include "../../../include/lapse/stacks.h"
#include "windows.h"

#include <signal.h>

enum {
    LP_CRASH_LAYERS = 4,
    LP_STACK_FOR_CRASH = 32 * 1024,

    LP_SIGNAL_ILLEGAL = 4,
    LP_SIGNAL_TRAP = 5,
    LP_SIGNAL_ABORT = 6,
    LP_SIGNAL_BUS = 7,
    LP_SIGNAL_ARITHMETIC = 8,
    LP_SIGNAL_FAULT = 11
};

typedef void lp_abort_handler(int);

static lp_os_crash_report *crash_reporter;
static LPTOP_LEVEL_EXCEPTION_FILTER under_filter[LP_CRASH_LAYERS];
static lp_abort_handler *under_abort_handler[LP_CRASH_LAYERS];
static unsigned filters_used, abort_handlers_used;

/* 0 for what is no error. gcc's C++ exceptions come by like that, on their way to abort. */
static int signal_for_exception(DWORD code) {
    const DWORD error_bits = 0xc0000000;
    if (code >= EXCEPTION_FLT_DENORMAL_OPERAND && code <= EXCEPTION_INT_OVERFLOW)
        return LP_SIGNAL_ARITHMETIC;
    switch (code) {
    case EXCEPTION_ACCESS_VIOLATION:
    case EXCEPTION_STACK_OVERFLOW:
        return LP_SIGNAL_FAULT;
    case EXCEPTION_IN_PAGE_ERROR:
    case EXCEPTION_DATATYPE_MISALIGNMENT:
        return LP_SIGNAL_BUS;
    case EXCEPTION_ILLEGAL_INSTRUCTION:
    case EXCEPTION_PRIV_INSTRUCTION:
        return LP_SIGNAL_ILLEGAL;
    case EXCEPTION_BREAKPOINT:
        return LP_SIGNAL_TRAP;
    default:
        return (code & error_bits) == error_bits ? LP_SIGNAL_ABORT : 0;
    }
}

static LONG on_exception(int layer, EXCEPTION_POINTERS *exception) {
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;
    int signal_number = signal_for_exception(record->ExceptionCode);
    bool is_access = record->ExceptionCode == EXCEPTION_ACCESS_VIOLATION ||
                     record->ExceptionCode == EXCEPTION_IN_PAGE_ERROR;
    lp_os_fault fault = {signal_number,
                         is_access ? record->ExceptionInformation[1]
                                   : (uintptr_t)record->ExceptionAddress,
                         exception->ContextRecord, NULL, &fault};
    LPTOP_LEVEL_EXCEPTION_FILTER under = under_filter[layer];
    if (signal_number && under)
        crash_reporter(LP_FAULT_GOES_TO_HANDLER, &fault);
    LONG outcome = under ? under(exception) : EXCEPTION_CONTINUE_SEARCH;
    if (signal_number)
        crash_reporter(outcome == EXCEPTION_CONTINUE_EXECUTION ? LP_FAULT_WAS_HANDLED
                                                               : LP_FAULT_IS_FATAL,
                       &fault);
    return outcome;
}

/* The runtime has put the default back by now. */
static void on_abort(int layer, int number, const void *caller) {
    CONTEXT machine;
    lp_windows_context_at(caller, &machine);
    lp_os_fault fault = {LP_SIGNAL_ABORT, 0, &machine, NULL, &fault};
    lp_abort_handler *under = under_abort_handler[layer];
    if (under != SIG_DFL && under != SIG_IGN) {
        crash_reporter(LP_FAULT_GOES_TO_HANDLER, &fault);
        under(number);
    }
    crash_reporter(LP_FAULT_IS_FATAL, &fault);
    if (under == SIG_DFL)
        raise(number);
}

/* The fault is its own record, in the handler's frame. */
bool lp_os_is_handling(const lp_os_fault *fault, const lp_os_fault *later) {
    (void)later; /* it is handled on the stack that it was made on */
    const NT_TIB *thread = (const NT_TIB *)lp_windows_thread_block();
    const lp_os_fault *record = (const lp_os_fault *)fault->frame;
    return (uintptr_t)record > (uintptr_t)&record &&
           (uintptr_t)record < (uintptr_t)thread->StackBase && record->frame == record &&
           record->interrupted == fault->interrupted;
}

#define LP_CRASH_LAYER(layer)                                                \
    static LONG WINAPI on_exception_##layer(EXCEPTION_POINTERS *exception) { \
        return on_exception(layer, exception);                               \
    }                                                                        \
    static void on_abort_##layer(int number) {                               \
        on_abort(layer, number, LAPSE_CALLER);                               \
    }

LP_CRASH_LAYER(0)
LP_CRASH_LAYER(1)
LP_CRASH_LAYER(2)
LP_CRASH_LAYER(3)

/* The only way to see what is in place is to replace it. */
static void cover_exceptions(void) {
    static const LPTOP_LEVEL_EXCEPTION_FILTER layers[LP_CRASH_LAYERS] = {
        on_exception_0, on_exception_1, on_exception_2, on_exception_3};
    unsigned layer = filters_used;
    if (layer == LP_CRASH_LAYERS)
        return;
    under_filter[layer] = SetUnhandledExceptionFilter(layers[layer]);
    for (unsigned i = 0; i < layer; i++) {
        if (under_filter[layer] == layers[i]) {
            SetUnhandledExceptionFilter(layers[i]);
            return;
        }
    }
    filters_used++;
}

static void cover_abort(void) {
    static lp_abort_handler *const layers[LP_CRASH_LAYERS] = {on_abort_0, on_abort_1, on_abort_2,
                                                              on_abort_3};
    unsigned layer = abort_handlers_used;
    if (layer == LP_CRASH_LAYERS)
        return;
    under_abort_handler[layer] = signal(SIGABRT, layers[layer]);
    for (unsigned i = 0; i < layer; i++) {
        if (under_abort_handler[layer] == layers[i]) {
            signal(SIGABRT, layers[i]);
            return;
        }
    }
    abort_handlers_used++;
}

void lp_os_catch_crashes(lp_os_crash_report *report) {
    LP_KEEP_ERRORS;
    crash_reporter = report;
    cover_exceptions();
    cover_abort();
}

/* The room comes out of the thread's own stack, so a small one is left as it is. */
void lp_os_prepare_thread_for_crash(void) {
    LP_KEEP_ERRORS;
    ULONG size = LP_STACK_FOR_CRASH;
    MEMORY_BASIC_INFORMATION stack;
    if (VirtualQuery(&size, &stack, sizeof stack) &&
        (char *)&size - (char *)stack.AllocationBase > 4 * LP_STACK_FOR_CRASH)
        SetThreadStackGuarantee(&size);
}
