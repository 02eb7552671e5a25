/* The C library behind easy_profiler's C++ names. It adds to Lapse what that interface has and
 * Lapse does not: a stack of blocks that can be ended without naming them, and a capture to dump.
 */
#ifndef LAPSE_EASY_RUNTIME_H
#define LAPSE_EASY_RUNTIME_H

#include <lapse/live.h>

#include <stdbool.h>

/* One for each unique id, for as long as the process. */
typedef struct lapse_easy_descriptor {
    lapse_site *site;
    /* The same with no name, so that statistics go by the run-time name. */
    lapse_site *nameless_site;
    lapse_id plot;
    uint32_t id;
    int32_t line;
    uint32_t color;
    uint8_t type, status;
} lapse_easy_descriptor;

/* Status and colour are easy_profiler's. */
LAPSE_API lapse_easy_descriptor *lapse_easy_describe(uint8_t status, const char *unique_id,
                                                     const char *name, const char *function,
                                                     const char *file, int line, uint8_t type,
                                                     uint32_t color);

/* `name` is a run-time name, or empty. `is_open`, unless null, is set now and cleared at the end.
 * With `rereads_name`, the name counts as it reads at the end. */
LAPSE_API void lapse_easy_begin(const lapse_easy_descriptor *block, const char *name, bool *is_open,
                                bool rereads_name);
/* Ends the block that has this flag, or for null the innermost, if there is one. */
LAPSE_API void lapse_easy_end(const bool *is_open);
LAPSE_API void lapse_easy_event(const lapse_easy_descriptor *event, const char *name);
LAPSE_API void lapse_easy_block_at(const lapse_easy_descriptor *block, const char *name,
                                   int64_t begin, int64_t end);
/* `series` tells apart values of one name; 0 means none. */
LAPSE_API void lapse_easy_value(const lapse_easy_descriptor *value, lapse_value_type type,
                                const void *data, size_t bytes, bool is_array, uint64_t series);

/* Returns the name in force: the first that the thread was given. */
LAPSE_API const char *lapse_easy_name_thread(const char *name);
LAPSE_API void lapse_easy_finish_thread(void);
LAPSE_API bool lapse_easy_is_main_thread(void);

typedef enum lapse_easy_frame_figure {
    LAPSE_EASY_LAST_FRAME,
    LAPSE_EASY_LONGEST_FRAME,
    LAPSE_EASY_MEAN_FRAME
} lapse_easy_frame_figure;

LAPSE_API int64_t lapse_easy_frame_ns(bool of_main_thread, lapse_easy_frame_figure figure);

LAPSE_API void lapse_easy_set_enabled(bool enabled);
/* A null `log` leaves that as it is. */
LAPSE_API void lapse_easy_set_event_tracing(bool enabled, const char *log);
LAPSE_API uint32_t lapse_easy_dump(const char *path);
LAPSE_API void lapse_easy_listen(uint16_t port);

#endif
