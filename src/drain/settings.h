/* What the environment asks of a recording. One table describes every setting, and `lapse record`
 * offers the same table as flags: it checks a flag here and hands it on as the variable. */
#ifndef LAPSE_DRAIN_SETTINGS_H
#define LAPSE_DRAIN_SETTINGS_H

#include "../os/os.h"
#include "wire.h"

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

#define LP_STATUS_FORMS \
    "on, off, force-on, off-with-descendants, on-without-children or force-on-without-children"
bool lp_parse_status(const char *text, lapse_status *status);
const char *lp_status_name(lapse_status status);

/* Takes one PATTERN=VALUE off a list, and returns the rest; null if it is malformed. */
const char *lp_take_rule(const char *list, lp_rule_kind kind, char pattern[LP_PATTERN_SIZE],
                         int64_t *value);

#endif
