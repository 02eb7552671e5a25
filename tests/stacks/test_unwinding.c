/* The unwinder against the compiler's own, at whatever instructions a timer stops at, and against
 * tables and stacks that make no sense. */
#include "base/map.h"
#include "capture/sampling/code_map.h"
#include "os/linux/unwind.h"
#include "support/test.h"

#include <execinfo.h>
#include <math.h>
#include <signal.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    MOST = 64,
    STOPS = 2000
};

static uintptr_t stack_top;

static void ignore_block(void *context, const lp_block *block) {
    (void)context, (void)block;
}

#if defined(__x86_64__) && !IS_SANITIZED /* which delay signals, and guard the stack */

static lp_code_map *map;
static volatile sig_atomic_t stops, own_mistakes, copy_mistakes;

static size_t unwind_as_copy(const ucontext_t *context, uint64_t *addresses) {
    const greg_t *registers = context->uc_mcontext.gregs;
    lp_thread_copy copy = {.pc = (uint64_t)registers[REG_RIP],
                           .registers = {[LP_STACK_POINTER] = (uint64_t)registers[REG_RSP],
                                         [LP_FRAME_POINTER] = (uint64_t)registers[REG_RBP],
                                         [LP_BASE_POINTER] = (uint64_t)registers[REG_RBX]},
                           .known =
                               1 << LP_STACK_POINTER | 1 << LP_FRAME_POINTER | 1 << LP_BASE_POINTER,
                           .stack = (const void *)registers[REG_RSP],
                           .stack_size = stack_top - (uintptr_t)registers[REG_RSP]};
    return lp_code_map_unwind(map, &copy, addresses, MOST);
}

/* The program is never inside malloc here, which reading a table calls. */
static void on_timer(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    void *expected[MOST];
    uint64_t own[MOST], copied[MOST];
    /* Those have this function and the return from it first. */
    size_t count = (size_t)backtrace(expected, MOST) - 2, size = count * sizeof *own;
    own_mistakes += lp_os_interrupted_stack(context, true, own, MOST) != count ||
                    memcmp(own, expected + 2, size) != 0;
    copy_mistakes +=
        unwind_as_copy(context, copied) != count || memcmp(copied, expected + 2, size) != 0;
    stops++;
}

static int compare_texts(const void *a, const void *b) {
    return strtod(a, NULL) < sin(strtod(b, NULL)) ? -1 : 1;
}

static void work(unsigned seed) {
    char texts[16][24];
    struct timespec now;
    for (unsigned i = 0; i < 16; i++) {
        clock_gettime(CLOCK_MONOTONIC, &now);
        (void)snprintf(texts[i], sizeof *texts, "%g", 1.0 / (seed + i + 1));
    }
    qsort(texts, 16, sizeof *texts, compare_texts);
}

TEST(it_agrees_with_backtrace_at_any_instruction) {
    lp_encoder *encoder = lp_encoder_create(ignore_block, NULL);
    lp_code_files files = {0};
    map = lp_code_map_create(&files, encoder, 1, 0);
    lp_code_map_add_process(map, 0, (uint32_t)getpid());
    void *first;
    backtrace(&first, 1); /* loads its library */
    struct sigaction action = {.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO};
    sigaction(SIGALRM, &action, NULL);
    timer_t timer;
    assert_int_equal(timer_create(CLOCK_MONOTONIC, NULL, &timer), 0);
    for (unsigned seed = 0; stops < STOPS; seed++) {
        int before = stops;
        timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 20000 + seed}}, NULL);
        while (stops == before)
            work(seed);
    }
    timer_delete(timer);
    assert_int_equal(own_mistakes, 0);
    assert_int_equal(copy_mistakes, 0);
    lp_code_map_destroy(map);
    lp_code_files_free(&files);
    lp_encoder_destroy(encoder);
}

#endif

static const lp_os_unwind_table *the_table(void *table, uint64_t address, uint64_t *bias) {
    (void)address;
    *bias = 0;
    return table;
}

/* The sanitizers say whether it stays within the table and the stack. */
TEST(a_damaged_table_gives_at_worst_a_wrong_stack) {
    lp_os_module module;
    uintptr_t here = (uintptr_t)the_table;
    assert_true(lp_os_describe_own_module(here, &module));
    lp_os_unwind_table *table = lp_os_read_unwind_table(&module, "");
    assert_non_null(table);
    uint8_t *bytes = (uint8_t *)(table + 1);
    uint64_t stack[64], addresses[MOST], draws = 0, steps = 0;
    for (int round = 0; round < 4000; round++) {
        for (size_t i = 0; i < 64; i++)
            stack[i] = here - module.bias + lp_hash_number(1, draws++) % 40000;
        for (size_t i = 0; i <= table->size / 20000; i++, draws++)
            bytes[lp_hash_number(2, draws) % table->size] = (uint8_t)lp_hash_number(3, draws);
        table->key++;
        lp_thread_copy copy = {stack[0], {0}, UINT64_MAX, stack, sizeof stack, stack, 64};
        for (size_t i = 0; i < LP_REGISTERS; i++)
            copy.registers[i] = 4096;
        size_t count = lp_os_unwind_copy(&copy, the_table, NULL, table, addresses, MOST);
        assert_in_range(count, 1, MOST);
        steps += count - 1 - (addresses[count - 1] == LP_CUT_RETURN_ADDRESS);
    }
    assert_true(steps > 1000);
    free(table);
}

static bool count_frame(void *count, const lp_os_frame *frame) {
    (void)frame;
    return ++*(int *)count < MOST;
}

TEST(wild_registers_end_the_walk) {
    ucontext_t context;
    const uint8_t fills[] = {0, 0x08, 0x40, 0xf8};
    for (size_t i = 0; i < sizeof fills; i++) {
        int count = 0;
        memset(&context, fills[i], sizeof context);
        lp_os_walk_interrupted(&context, count_frame, &count);
        assert_in_range(count, 2, 3);
    }
}

static void add_file(lp_code_map *code, uint64_t start, uint64_t size, const char *path) {
    lp_code_map_add_file(code, 0, 0,
                         &(lp_os_code_mapping){.start = start, .size = size, .path = path});
}

TEST(a_mapping_replaces_what_it_overlaps) {
    lp_encoder *encoder = lp_encoder_create(ignore_block, NULL);
    lp_code_map *parent = lp_code_map_create(&(lp_code_files){0}, encoder, 1, 0);
    add_file(parent, 0x1000, 0x3000, "/no/a");
    lp_code_map *child = lp_code_map_copy(parent, 2, 0);
    add_file(parent, 0x2000, 0x1000, "//anon");
    assert_true(lp_code_map_has(parent, 0x1fff) && lp_code_map_has(parent, 0x3000));
    assert_false(lp_code_map_has(parent, 0x2000) || lp_code_map_has(parent, 0x4000));
    assert_true(lp_code_map_has(child, 0x2000));
    lapse_location_id before = lp_code_map_locate(parent, 0, 0x3010);
    add_file(parent, 0, 0x8000, "/no/b");
    assert_int_not_equal(lp_code_map_locate(parent, 0, 0x3010), before);
    lp_code_map_destroy(parent);
    assert_int_equal(lp_code_map_locate(child, 0, 0x3010), before);
    lp_code_map_destroy(child);
    lp_encoder_destroy(encoder);
}

int main(int count, char **words) {
    (void)count;
    stack_top = (uintptr_t)words;
    return run_matching_tests(NULL);
}
