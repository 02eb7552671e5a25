/* What the environment asks of a recording. One table describes every setting, and `lapse record`
 * offers the same table as flags: it checks a flag here and hands it on as the variable. */
#ifndef LAPSE_CAPTURE_SETTINGS_H
#define LAPSE_CAPTURE_SETTINGS_H

#include "../base/atomic.h"
#include "../os/os.h"
#include "listen/wire.h"

#include "../../include/lapse/zones.h"

enum {
    LP_PATTERN_SIZE = 256
};

typedef enum lp_clock {
    LP_CLOCK_ANY,
    LP_CLOCK_COUNTER,
    LP_CLOCK_MONOTONIC,
    LP_CLOCK_MANUAL
} lp_clock;
typedef enum lp_overflow {
    LP_OVERFLOW_DEFAULT,
    LP_OVERFLOW_WAIT,
    LP_OVERFLOW_DROP
} lp_overflow;

/* What a name pattern can give a site. */
typedef enum lp_rule_kind {
    LP_RULE_STATUS,
    LP_RULE_THRESHOLD,
    LP_RULE_BUDGET,
    LP_RULE_KINDS
} lp_rule_kind;

/* What the sampler is to record. The first three may change while the program runs. */
typedef struct lp_sampling_config {
    uint32_t cpu_samples, context_switches;
    uint32_t rate; /* samples a second */
    uint32_t unwinds, wants_timer;
    uint32_t counters; /* a bit for each lapse_counter; they count while there are samples */
} lp_sampling_config;

typedef enum lp_sampling_part {
    LP_SAMPLING_CPU,
    LP_SAMPLING_SWITCHES,
    LP_SAMPLING_RATE
} lp_sampling_part;

#define LP_USUAL_SAMPLE_RATE 1000
#define LP_MAX_SAMPLE_RATE 50000
#define LP_SAMPLE_RATE_FORMS "samples a second from 1 to 50000, as in 500, 500Hz or 2kHz"
bool lp_parse_sample_rate(const char *text, uint32_t *rate);

static inline bool lp_sampling_is_enabled(const lp_sampling_config *config) {
    return LP_PEEK(&config->cpu_samples) || LP_PEEK(&config->context_switches);
}

/* For one that another thread may be changing. */
lp_sampling_config lp_load_sampling_config(const lp_sampling_config *config);
/* False if the value is out of range. */
bool lp_change_sampling_config(lp_sampling_config *config, lp_sampling_part part, int64_t value);

typedef struct lp_settings {
    lp_clock clock;
    lp_overflow overflow;
    uint64_t pool_bytes;
    bool start_suspended;
    bool overwrite;
    bool catch_crashes;
    int toggle_signal;
    int64_t delay_ns, duration_ns; /* 0: none */

    int32_t rank;              /* negative: none */
    bool is_left_out;          /* by LAPSE_RANKS */
    uint64_t max_file_bytes;   /* 0: no limit */
    int64_t write_interval_ns; /* 0: the usual */

    bool has_frame_window;
    uint64_t first_frame, last_frame;
    char window_set[LP_PATTERN_SIZE];

    lp_sampling_config sampling;
    bool notes_cores;

    bool records_heap, records_locks, records_gpu; /* the recorder preloads a library for each */
    bool takes_gpu_images;
    uint32_t heap_sample_bytes; /* 0: every allocation */
    int64_t heap_resolution_ns;

    uint64_t flight_bytes;
    int snapshot_signal;
    int64_t frame_budget_ns; /* 0: none */
    char budget_set[LP_PATTERN_SIZE];
    uint64_t skipped_frames;
    int64_t snapshot_after_ns;
    uint64_t max_snapshots;
    char snapshot_path[LP_PATH_SIZE]; /* absolute, since the program may change folder */

    char listen[LP_HOST_SIZE], token[LP_TOKEN_SIZE];
    bool listen_is_inherited; /* from a program that listens there itself */
    bool on_demand;

    const char *rules[LP_RULE_KINDS]; /* checked lists, in the environment of the program */
} lp_settings;

typedef struct lp_setting {
    const char *variable;
    const char *flag;  /* null if `lapse record` has none */
    const char *value; /* its name in the help; null for a switch */
    const char *help;
    const char *forms;
    bool is_list; /* repeated flags are joined by commas */
    /* False, with nothing changed, if `text` has none of the forms. */
    bool (*parse)(lp_settings *settings, const char *text);
} lp_setting;

/* Tells programs that this one starts that their LAPSE_LISTEN is already taken care of. */
#define LP_PARENT_LISTEN_VARIABLE "LAPSE_PARENT_LISTEN"

/* Ends with a null variable. */
const lp_setting *lp_setting_table(void);

/* Says one line for each variable that is wrong, and goes on without it. */
void lp_settings_from_environment(lp_settings *settings);

/* Whether it sets a variable that could ask for samples or switches. It says nothing. */
bool lp_environment_mentions_sampling(void);
/* Whether it turns context switches neither on nor off, and does not leave this rank out. */
bool lp_environment_leaves_switches_open(void);

static inline bool lp_settings_start_suspended(const lp_settings *settings) {
    return settings->start_suspended || settings->delay_ns ||
           (settings->has_frame_window && settings->first_frame > 0);
}

#define LP_STATUS_FORMS \
    "on, off, force-on, off-with-descendants, on-without-children or force-on-without-children"
bool lp_parse_status(const char *text, lapse_status *status);
const char *lp_status_name(lapse_status status);

/* Takes one PATTERN=VALUE off a list, and returns the rest; null if it is malformed. */
const char *lp_take_rule(const char *list, lp_rule_kind kind, char pattern[LP_PATTERN_SIZE],
                         int64_t *value);

#endif
