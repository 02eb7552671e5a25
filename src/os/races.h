/* Living in a program that is built with ThreadSanitizer, when the client is not.
 *
 * The sanitizer then sees the inline path and the client's calls of the C library, but not the
 * atomic operations that order them. So the client's memory and threads are declared none of its
 * business. Declaring that order instead would hide the program's own races behind it. */
#ifndef LAPSE_OS_RACES_H
#define LAPSE_OS_RACES_H

#include "../../include/lapse/base.h"

#include <stdbool.h>
#include <stddef.h>

#if defined(__has_feature) && !defined(__SANITIZE_THREAD__)
#if __has_feature(thread_sanitizer)
#define LP_IS_CHECKED_FOR_RACES
#endif
#endif

#if defined(__ELF__) && !defined(__SANITIZE_THREAD__) && !defined(LP_IS_CHECKED_FOR_RACES)

/* Each starts with a file and a line. */
#define LP_ANNOTATION LAPSE_C_LINKAGE __attribute__((weak, visibility("default"))) void
LP_ANNOTATION AnnotateBenignRaceSized(const char *, int, const volatile void *, size_t,
                                      const char *);
LP_ANNOTATION AnnotateHappensBefore(const char *, int, const volatile void *);
LP_ANNOTATION AnnotateHappensAfter(const char *, int, const volatile void *);
LP_ANNOTATION AnnotateIgnoreWritesBegin(const char *, int);
LP_ANNOTATION AnnotateIgnoreWritesEnd(const char *, int);
#define LP_ANNOTATE(name, ...) (name ? name("", __VA_ARGS__) : (void)0)

static inline bool lp_has_race_detector(void) {
    return AnnotateIgnoreWritesBegin != NULL;
}

#else

#define LP_ANNOTATE(name, ...) ((void)0)

static inline bool lp_has_race_detector(void) {
    return false;
}

#endif

/* For memory that is never given back. */
static inline void lp_hide_from_race_detector(const void *start, size_t size) {
    (void)start, (void)size;
    LP_ANNOTATE(AnnotateBenignRaceSized, 0, start, size, "Lapse");
}

/* All that the calling thread reads and writes. The calls nest. */
static inline void lp_hide_thread_from_race_detector(bool hides) {
    if (hides)
        LP_ANNOTATE(AnnotateIgnoreWritesBegin, 0);
    else
        LP_ANNOTATE(AnnotateIgnoreWritesEnd, 0);
}

/* Where the program may rely on an order: what came before the first call with this key precedes
 * what follows the second. */
static inline void lp_tell_race_detector_of_release(const void *key) {
    (void)key;
    LP_ANNOTATE(AnnotateHappensBefore, 0, key);
}

static inline void lp_tell_race_detector_of_acquire(const void *key) {
    (void)key;
    LP_ANNOTATE(AnnotateHappensAfter, 0, key);
}

#endif
