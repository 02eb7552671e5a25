/* What the C and C++ headers share, with TRACY_ENABLE: the calls into the library that Tracy's ABI
 * has no name for, and the program's options. Not part of the contract. */
#ifndef LAPSE_TRACY_LIBRARY_H
#define LAPSE_TRACY_LIBRARY_H

#ifndef LAPSE_ENABLE
#ifdef LAPSE_LAPSE_H
#error "<lapse/lapse.h> was included without LAPSE_ENABLE: define it wherever TRACY_ENABLE is"
#endif
#define LAPSE_ENABLE
#endif

#include "../common/TracyApi.h"
#include "../lapse/lapse.h"

#ifndef TRACY_NO_CALLSTACK
#define TRACY_HAS_CALLSTACK 1
#endif
#ifndef TRACY_CALLSTACK
#define TRACY_CALLSTACK 0
#endif

#define LAPSE_TRACY_INLINE LAPSE_DETAIL_INLINE

/* Tracy's depths are signed, and any up to 0 means no stack. */
LAPSE_TRACY_INLINE int32_t lapse_tracy_depth(int32_t depth) {
#ifdef TRACY_NO_CALLSTACK
    (void)depth;
    return 0;
#else
    return depth > 0 ? depth : 0;
#endif
}

#define LAPSE_TRACY_DEPTH(depth) lapse_tracy_depth((int32_t)(depth))

/* A zone that is known to want no stack keeps the inline path. */
#ifdef TRACY_NO_CALLSTACK
#define LAPSE_TRACY_BEGIN(site, depth) ((void)(depth), lapse_begin(site))
#elif !defined(LAPSE_DETAIL_GNU)
#define LAPSE_TRACY_BEGIN(site, depth) \
    (#depth[0] == '0' && !#depth[1]    \
         ? lapse_begin(site)           \
         : lapse_begin_with_stack(site, (unsigned)LAPSE_TRACY_DEPTH(depth), NULL))
#else
#define LAPSE_TRACY_BEGIN(site, depth)                    \
    (__builtin_constant_p(depth) && (int32_t)(depth) <= 0 \
         ? lapse_begin(site)                              \
         : lapse_begin_with_stack(site, (unsigned)LAPSE_TRACY_DEPTH(depth), NULL))
#endif

/* Declares the site of the zone variable `zone`. */
#define LAPSE_TRACY_SITE(zone, name, function, color) \
    static lapse_site LAPSE_TRACY_SITE_OF(zone) = {   \
        name, function, TracyFile, (uint32_t)(TracyLine), (uint32_t)(color), LAPSE_ON, 0, 0}
#define LAPSE_TRACY_SITE_OF(zone) TracyConcat(TracyConcat(lapse_tracy_site_, zone), TracyLine)

/* The site for a source location that has no room for an id. `location` is only a hint for the
 * cache, so its address may have held another one before. */
LAPSE_API lapse_site *lapse_tracy_site_at(const void *location, const char *name,
                                          const char *function, const char *file, uint32_t line,
                                          uint32_t color);

/* These take addresses as numbers, or gcc would warn of reading new or freed memory. A null pool
 * is the default one. */
LAPSE_API void lapse_tracy_alloc(uintptr_t address, size_t size, int32_t depth, const char *pool);
LAPSE_API void lapse_tracy_free(uintptr_t address, int32_t depth, const char *pool);
LAPSE_API void lapse_tracy_free_all(const char *pool, int32_t depth);

#define LAPSE_TRACY_ADDRESS(pointer) ((uintptr_t)(const volatile void *)(pointer))
#define LAPSE_TRACY_ALLOC(address, size, depth, pool) \
    LAPSE_DETAIL_IN_FRAME(                            \
        lapse_tracy_alloc(LAPSE_TRACY_ADDRESS(address), size, LAPSE_TRACY_DEPTH(depth), pool))
#define LAPSE_TRACY_FREE(address, depth, pool) \
    LAPSE_DETAIL_IN_FRAME(                     \
        lapse_tracy_free(LAPSE_TRACY_ADDRESS(address), LAPSE_TRACY_DEPTH(depth), pool))
#define LAPSE_TRACY_FREE_ALL(pool, depth) \
    LAPSE_DETAIL_IN_FRAME(lapse_tracy_free_all(pool, LAPSE_TRACY_DEPTH(depth)))
#define LAPSE_TRACY_MESSAGE(text, size, color, depth) \
    LAPSE_DETAIL_IN_FRAME(___tracy_emit_messageC(text, size, color, LAPSE_TRACY_DEPTH(depth)))

/* A lock is told by the address of this. */
typedef struct lapse_tracy_lock {
    const lapse_site *declaration;
    lapse_id kind;
} lapse_tracy_lock;

LAPSE_API void lapse_tracy_lock_init(lapse_tracy_lock *lock, const lapse_site *declaration);
LAPSE_API void lapse_tracy_lock_rename(lapse_tracy_lock *lock, const char *name, size_t size);

/* Pairs with the release in lapse_tracy_lock_rename, which follows the kind's definition. */
LAPSE_TRACY_INLINE lapse_id lapse_tracy_lock_kind(const lapse_tracy_lock *lock) {
    return LAPSE_DETAIL_LOAD_ID(&lock->kind);
}

/* Reports the outcome of a wait or a try. */
LAPSE_TRACY_INLINE void lapse_tracy_lock_tried(const lapse_tracy_lock *lock, unsigned mode,
                                               int obtained) {
    if (obtained)
        lapse_lock_obtain(lapse_tracy_lock_kind(lock), lock, mode);
    else
        lapse_lock_give_up(lapse_tracy_lock_kind(lock), lock, mode);
}

LAPSE_API uint32_t lapse_tracy_section_enter(uint16_t category, const char *format, ...)
    LAPSE_PRINTF(2, 3);
LAPSE_API void lapse_tracy_section_leave(uint32_t section);
LAPSE_API void lapse_tracy_section_setup(uint16_t category, const char *format, ...)
    LAPSE_PRINTF(2, 3);

typedef void (*lapse_tracy_parameter_callback)(void *data, uint32_t index, int32_t value);
LAPSE_API void lapse_tracy_parameter_register(lapse_tracy_parameter_callback callback, void *data);
LAPSE_API void lapse_tracy_parameter_setup(uint32_t index, const char *name, int32_t type,
                                           int32_t value);

LAPSE_API void lapse_tracy_name_thread(const char *name, int32_t group);
LAPSE_API const char *lapse_tracy_thread_name(uint32_t thread);
LAPSE_API void lapse_tracy_name_program(const char *name);

LAPSE_API uint64_t lapse_tracy_connection_id(void);
LAPSE_API void lapse_tracy_request_shutdown(void);
LAPSE_API int lapse_tracy_has_shut_down(void);

/* In the library, so that all modules of a program share it. */
typedef struct lapse_tracy_gpu_thread {
    void *gl_context;
    uint64_t innermost_zone; /* in a command buffer */
} lapse_tracy_gpu_thread;

LAPSE_API lapse_tracy_gpu_thread *lapse_tracy_own_gpu_thread(void);
LAPSE_API void lapse_tracy_warn_of_gpu(void);

/* Tracy's options are macros that the library and the program are both compiled with. This library
 * may have been built without them, so each of the program's files also defines the weak object
 * below, which the library looks for when it starts. Its pointer keeps the library linked into a
 * program that has only inline zones. Windows has no symbols that are weak across modules, so there
 * the object does only that, and the library goes by its own options. */
typedef struct lapse_tracy_options {
    void (*library)(void);
    uint32_t port; /* 0: the first free one from 8086 */
    uint8_t on_demand, no_exit, manual_lifetime;
    uint8_t no_sampling, no_context_switch, samples_by_hand;
    uint32_t sampling_hz; /* 0: none is given */
} lapse_tracy_options;

#if defined(TRACY_DATA_PORT)
#define LAPSE_TRACY_PORT TRACY_DATA_PORT
#elif defined(TRACY_PORT)
#define LAPSE_TRACY_PORT TRACY_PORT
#else
#define LAPSE_TRACY_PORT 0
#endif
#ifdef TRACY_ON_DEMAND
#define LAPSE_TRACY_ON_DEMAND 1
#else
#define LAPSE_TRACY_ON_DEMAND 0
#endif
#ifdef TRACY_NO_EXIT
#define LAPSE_TRACY_NO_EXIT 1
#else
#define LAPSE_TRACY_NO_EXIT 0
#endif
#ifdef TRACY_MANUAL_LIFETIME
#define LAPSE_TRACY_MANUAL_LIFETIME 1
#else
#define LAPSE_TRACY_MANUAL_LIFETIME 0
#endif
#if defined(TRACY_NO_SAMPLING) || defined(TRACY_NO_SYSTEM_TRACING)
#define LAPSE_TRACY_NO_SAMPLING 1
#else
#define LAPSE_TRACY_NO_SAMPLING 0
#endif
#if defined(TRACY_NO_CONTEXT_SWITCH) || defined(TRACY_NO_SYSTEM_TRACING)
#define LAPSE_TRACY_NO_CONTEXT_SWITCH 1
#else
#define LAPSE_TRACY_NO_CONTEXT_SWITCH 0
#endif
#ifdef TRACY_SAMPLING_PROFILER_MANUAL_START
#define LAPSE_TRACY_SAMPLES_BY_HAND 1
#else
#define LAPSE_TRACY_SAMPLES_BY_HAND 0
#endif
#ifdef TRACY_SAMPLING_HZ
#define LAPSE_TRACY_SAMPLING_HZ TRACY_SAMPLING_HZ
#else
#define LAPSE_TRACY_SAMPLING_HZ 0
#endif
#define LAPSE_TRACY_OPTIONS                                                                     \
    {                                                                                           \
        lapse_tracy_request_shutdown, LAPSE_TRACY_PORT, LAPSE_TRACY_ON_DEMAND,                  \
            LAPSE_TRACY_NO_EXIT, LAPSE_TRACY_MANUAL_LIFETIME, LAPSE_TRACY_NO_SAMPLING,          \
            LAPSE_TRACY_NO_CONTEXT_SWITCH, LAPSE_TRACY_SAMPLES_BY_HAND, LAPSE_TRACY_SAMPLING_HZ \
    }

#ifdef _WIN32
#define LAPSE_TRACY_PROGRAM_OPTIONS NULL
#define LAPSE_TRACY_IN_EVERY_FILE __declspec(selectany)
#else
LAPSE_API lapse_tracy_options lapse_tracy_program_options __attribute__((weak));
#define LAPSE_TRACY_PROGRAM_OPTIONS (&lapse_tracy_program_options)
#define LAPSE_TRACY_IN_EVERY_FILE
#endif
#ifndef LAPSE_TRACY_IS_LIBRARY
LAPSE_TRACY_IN_EVERY_FILE lapse_tracy_options lapse_tracy_program_options = LAPSE_TRACY_OPTIONS;
#endif

#endif
