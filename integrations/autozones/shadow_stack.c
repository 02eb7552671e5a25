#include "shadow_stack.h"

#include "os/thread_local.h"
#include "quiet.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((used)) __thread lp_shadow_stack *lp_own_shadow_stack;

#ifdef __x86_64__
intptr_t lp_shadow_stack_offset;

__attribute__((noinline)) intptr_t lp_locate_shadow_stack(void) {
    LP_LOCATE_THREAD_LOCAL(lp_own_shadow_stack, lp_shadow_stack_offset);
}
#endif

static pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static bool has_exit_key;

/* Waits for the second round of destructors, so that the program's own are recorded. */
static void free_at_thread_exit(void *context) {
    lp_shadow_stack *stack = context;
    if (!stack->has_seen_exit) {
        stack->has_seen_exit = true;
        pthread_setspecific(exit_key, stack);
        return;
    }
    lp_this_shadow_stack = LP_HOOKS_CLOSED;
    munmap(stack, sizeof *stack);
}

static void create_exit_key(void) {
    has_exit_key = pthread_key_create(&exit_key, free_at_thread_exit) == 0;
}

/* The module may be a plug-in that is being unloaded. */
__attribute__((destructor(101))) static void delete_exit_key(void) {
    if (has_exit_key)
        pthread_key_delete(exit_key);
    has_exit_key = false;
}

/* pthread_getattr_np would tell, but it calls malloc. The main thread's stack grows down from the
 * kernel's start-up data; that of any other from its descriptor. */
static lp_address_range find_own_stack(void) {
    if (syscall(SYS_gettid) == getpid()) {
        uintptr_t size = (uintptr_t)1 << 30;
        struct rlimit limit;
        if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < size)
            size = limit.rlim_cur;
        return (lp_address_range){(getauxval(AT_RANDOM) & -sizeof size) - size, size};
    }
    uintptr_t end = (uintptr_t)pthread_self();
    lp_address_range mapping = lp_find_mapping(end, NULL, 0);
    return (lp_address_range){mapping.start, mapping.size ? end - mapping.start : 0};
}

static lp_shadow_stack *allocate(void) {
    lp_shadow_stack *stack = lp_map_zeroed(sizeof *stack);
    if (!stack)
        return LP_HOOKS_CLOSED;
    const lp_address_range own = find_own_stack();
    stack->locals = &lapse_detail_locals;
    stack->lowest_sp = stack->stack_start = own.start;
    stack->stack_end = own.start + own.size;
    stack->top = stack->calls;
    stack->top->sp = stack->stack_end;
    pthread_once(&exit_key_once, create_exit_key);
    if (has_exit_key)
        pthread_setspecific(exit_key, stack);
    return stack;
}

lp_shadow_stack *lp_shadow_stack_create(void) {
    lp_quiet quiet;
    lp_quiet_begin(&quiet);
    if (!quiet.stack) /* else a signal handler came first */
        quiet.stack = allocate();
    lp_quiet_end(&quiet);
    return quiet.stack;
}
