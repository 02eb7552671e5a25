#include "support/test.h"

#include "support/process.h"

#define MOST_TESTS 256

#pragma weak before_all_tests
#pragma weak after_all_tests

typedef struct test {
    test_step *run, *before, *after;
    const void *data;
} test;

static test tests[MOST_TESTS];
static struct CMUnitTest cases[MOST_TESTS];
static size_t count;
const void *test_data;

static int set_up(void **state) {
    const test *current = *state;
    test_data = current->data;
    if (!before_all_tests)
        enter_scratch_folder();
    if (current->before)
        current->before();
    return 0;
}

static void run_current(void **state) {
    ((const test *)*state)->run();
}

static int tear_down(void **state) {
    const test *current = *state;
    if (current->after)
        current->after();
    if (!before_all_tests)
        leave_scratch_folder();
    return 0;
}

/* SCENARIO_LEAVES_OUT names tests that another platform cannot pass. */
void add_test(const char *name, test_step *run, test_step *before, test_step *after,
              const void *data) {
    const char *left_out = getenv("SCENARIO_LEAVES_OUT");
    if (left_out && strstr(left_out, name))
        return;
    if (count == MOST_TESTS)
        abort();
    tests[count] = (test){run, before, after, data};
    cases[count] = (struct CMUnitTest){name, run_current, set_up, tear_down, &tests[count]};
    count++;
}

static int set_up_all(void **state) {
    (void)state;
    if (before_all_tests) {
        enter_scratch_folder();
        before_all_tests();
    }
    return 0;
}

static int tear_down_all(void **state) {
    (void)state;
    if (after_all_tests)
        after_all_tests();
    if (before_all_tests)
        leave_scratch_folder();
    return 0;
}

int run_matching_tests(const char *pattern) {
    if (pattern)
        cmocka_set_test_filter(pattern);
    return _cmocka_run_group_tests("tests", cases, count, set_up_all, tear_down_all) != 0;
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part))
        return;
    print_error("'%s' is not in:\n%.3000s\n", part, text);
    _fail(file, line);
}

__attribute__((weak)) int main(int word_count, char **words) {
    return run_matching_tests(word_count > 1 ? words[1] : NULL);
}
