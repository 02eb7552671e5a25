/* A test in C is TEST(name) { ... } with cmocka's assertions. Its program needs no main and no
 * list: it runs the tests in the order of the file, or those that match its argument.
 *
 * Each test has a fresh working folder. At its end that is removed, and whatever the test started
 * and did not wait for is killed. */
#ifndef LAPSE_TESTS_SUPPORT_TEST_H
#define LAPSE_TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <cmocka.h>

#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
#define IS_SANITIZED 1
#elif defined(__has_feature)
#define IS_SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define IS_SANITIZED 0
#endif

typedef void test_step(void);

/* Before main. `before`, `after` and `data` may be null; `after` also follows a failure. */
void add_test(const char *name, test_step *run, test_step *before, test_step *after,
              const void *data);
/* That of the test that is running. */
extern const void *test_data;

/* Begins the definition of a function, and has `registration` run before main. */
#define REGISTER_FUNCTION(name, registration)                   \
    static void name(void);                                     \
    __attribute__((constructor)) static void add_##name(void) { \
        registration;                                           \
    }                                                           \
    static void name(void)

#ifdef PROGRAMS_ONLY /* see client/scenario.h */
#define TEST(name) __attribute__((unused)) static void name(void)
#else
#define TEST(name) TEST_BETWEEN(NULL, NULL, name)
#endif
#define TEST_BETWEEN(before, after, name) \
    REGISTER_FUNCTION(name, add_test(#name, name, before, after, NULL))

/* A program may define these. With the first, its tests share one folder. */
test_step before_all_tests, after_all_tests;

/* For a program with a main of its own. Returns the exit status. `pattern` may be null. */
int run_matching_tests(const char *pattern);

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

#ifdef __cplusplus
}
#endif

#endif
