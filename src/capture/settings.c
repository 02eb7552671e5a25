#include "settings.h"

#include "../base/notation.h"
#include "../format/counter_names.h"
#include "outputs/launch.h"

#include <stdio.h>
#include <string.h>

#define LP_KIB ((uint64_t)1024)

static const char *const status_names[] = {"on",
                                           "off",
                                           "force-on",
                                           "off-with-descendants",
                                           "on-without-children",
                                           "force-on-without-children",
                                           NULL};

/* Neither case nor the choice between - and _ matters. -1 if it is none of them. */
static int find_word(const char *text, const char *const *words) {
    for (int i = 0; words[i]; i++) {
        size_t at = 0;
        while (text[at] && words[i][at] == (text[at] == '_' ? '-' : text[at] | 0x20))
            at++;
        if (!text[at] && !words[i][at])
            return i;
    }
    return -1;
}

bool lp_parse_status(const char *text, lapse_status *status) {
    int found = find_word(text, status_names);
    if (found >= 0)
        *status = (lapse_status)found;
    return found >= 0;
}

const char *lp_status_name(lapse_status status) {
    return status_names[status];
}

static bool copy_part(char *to, size_t capacity, const char *from, const char *end) {
    if ((size_t)(end - from) >= capacity)
        return false;
    memcpy(to, from, (size_t)(end - from));
    to[end - from] = '\0';
    return true;
}

/* A value holds neither a comma nor an equals sign, so a pattern may hold either without a \ :
 * the entry ends at the first comma after an equals sign. */
const char *lp_take_rule(const char *list, lp_rule_kind kind, char pattern[LP_PATTERN_SIZE],
                         int64_t *value) {
    const char *equals = NULL, *end = list += strspn(list, " ");
    for (; *end && !(equals && *end == ','); end++) {
        if (*end == '\\' && end[1])
            end++;
        else if (*end == '=')
            equals = end;
    }
    char text[64];
    lapse_status status;
    if (!equals || !copy_part(pattern, LP_PATTERN_SIZE, list, equals) ||
        !lp_pattern_is_valid(pattern) || !copy_part(text, sizeof text, equals + 1, end))
        return NULL;
    if (kind != LP_RULE_STATUS)
        return lp_parse_duration(text, value) ? end + (*end == ',') : NULL;
    if (!lp_parse_status(text, &status))
        return NULL;
    *value = status;
    return end + (*end == ',');
}

static bool set_rules(lp_settings *settings, lp_rule_kind kind, const char *text) {
    char pattern[LP_PATTERN_SIZE];
    int64_t value;
    const char *rest = text;
    do
        rest = lp_take_rule(rest, kind, pattern, &value);
    while (rest && *rest);
    if (rest)
        settings->rules[kind] = text;
    return rest != NULL;
}

static bool set_statuses(lp_settings *s, const char *text) {
    return set_rules(s, LP_RULE_STATUS, text);
}
static bool set_thresholds(lp_settings *s, const char *text) {
    return set_rules(s, LP_RULE_THRESHOLD, text);
}
static bool set_zone_budgets(lp_settings *s, const char *text) {
    return set_rules(s, LP_RULE_BUDGET, text);
}

static bool set_switch(bool *on, const char *text) {
    static const char *const words[] = {"0", "1", "no", "yes", "off", "on", "false", "true", NULL};
    int found = find_word(text, words);
    if (found >= 0)
        *on = found % 2 == 1;
    return found >= 0;
}

static bool set_suspended(lp_settings *s, const char *text) {
    return set_switch(&s->start_suspended, text);
}
static bool set_overwrite(lp_settings *s, const char *text) {
    return set_switch(&s->overwrite, text);
}
static bool set_catch_crashes(lp_settings *s, const char *text) {
    return set_switch(&s->catch_crashes, text);
}

static bool set_clock(lp_settings *settings, const char *text) {
    static const char *const words[] = {"auto", "counter", "monotonic", "manual", NULL};
    int found = find_word(text, words);
    if (found >= 0)
        settings->clock = (lp_clock)found;
    return found >= 0;
}

static bool set_overflow(lp_settings *settings, const char *text) {
    static const char *const words[] = {"wait", "drop", NULL};
    int found = find_word(text, words);
    if (found >= 0)
        settings->overflow = found ? LP_OVERFLOW_DROP : LP_OVERFLOW_WAIT;
    return found >= 0;
}

static bool set_size(uint64_t *bytes, const char *text, uint64_t most) {
    uint64_t value;
    if (!lp_parse_size(text, &value) || value < 64 * LP_KIB || value > most)
        return false;
    *bytes = value;
    return true;
}

static bool set_pool(lp_settings *s, const char *text) {
    return set_size(&s->pool_bytes, text, LP_KIB << 24);
}
static bool set_flight(lp_settings *s, const char *text) {
    return set_size(&s->flight_bytes, text, UINT64_MAX);
}
static bool set_delay(lp_settings *s, const char *text) {
    return lp_parse_duration(text, &s->delay_ns);
}
static bool set_after(lp_settings *s, const char *text) {
    return lp_parse_duration(text, &s->snapshot_after_ns);
}

static bool set_positive_duration(int64_t *ns, const char *text) {
    int64_t value;
    if (!lp_parse_duration(text, &value) || value == 0)
        return false;
    *ns = value;
    return true;
}

static bool set_duration(lp_settings *s, const char *text) {
    return set_positive_duration(&s->duration_ns, text);
}

static bool set_write_interval(lp_settings *s, const char *text) {
    return set_positive_duration(&s->write_interval_ns, text);
}
static bool set_max_size(lp_settings *s, const char *text) {
    return set_size(&s->max_file_bytes, text, UINT64_MAX);
}

static bool set_ranks(lp_settings *settings, const char *text) {
    int32_t rank = lp_launch_rank();
    bool is_included;
    if (!lp_ranks_include(text, rank, &is_included))
        return false;
    settings->is_left_out = rank != LP_NO_RANK && !is_included;
    return true;
}

static bool set_count(uint64_t *count, const char *text) {
    uint64_t value;
    if (!lp_parse_count(text, &value))
        return false;
    *count = value;
    return true;
}

static bool set_skipped(lp_settings *s, const char *text) {
    return set_count(&s->skipped_frames, text);
}
static bool set_max_snapshots(lp_settings *s, const char *text) {
    return set_count(&s->max_snapshots, text);
}
static bool set_toggle(lp_settings *s, const char *text) {
    return lp_os_parse_signal(text, &s->toggle_signal);
}
static bool set_snapshot_signal(lp_settings *s, const char *text) {
    return lp_os_parse_signal(text, &s->snapshot_signal);
}

static bool set_snapshot_path(lp_settings *settings, const char *text) {
    char expanded[LP_PATH_SIZE], absolute[LP_PATH_SIZE];
    bool is_own;
    if (lp_expand_path(text, expanded, &is_own) || lp_os_absolute_path(expanded, absolute))
        return false;
    memcpy(settings->snapshot_path, absolute, strlen(absolute) + 1);
    return true;
}

/* Splits [SET=]VALUE, and returns the value; null if the set's name is too long. */
static const char *take_frame_set(const char *text, char set[LP_PATTERN_SIZE]) {
    const char *equals = strrchr(text, '=');
    if (!copy_part(set, LP_PATTERN_SIZE, text, equals ? equals : text))
        return NULL;
    return equals ? equals + 1 : text;
}

static bool set_frame_window(lp_settings *settings, const char *text) {
    uint64_t first, last;
    text = take_frame_set(text, settings->window_set);
    if (!text || !lp_parse_range(text, &first, &last))
        return false;
    settings->has_frame_window = true;
    settings->first_frame = first;
    settings->last_frame = last;
    return true;
}

static bool set_frame_budget(lp_settings *settings, const char *text) {
    text = take_frame_set(text, settings->budget_set);
    return text && set_positive_duration(&settings->frame_budget_ns, text);
}

static bool set_listen(lp_settings *settings, const char *text) {
    char host[LP_HOST_SIZE];
    lp_os_address address;
    if (!lp_parse_listening_address(text, host, &address))
        return false;
    const char *parent = lp_os_environment(LP_PARENT_LISTEN_VARIABLE);
    const char *token = lp_os_environment(LP_TOKEN_VARIABLE);
    snprintf(settings->listen, sizeof settings->listen, "%s", text);
    snprintf(settings->token, sizeof settings->token, "%s", token ? token : "");
    settings->listen_is_inherited = parent && strcmp(parent, text) == 0;
    return true;
}

static bool set_on_demand(lp_settings *s, const char *text) {
    return set_switch(&s->on_demand, text);
}

lp_sampling_config lp_load_sampling_config(const lp_sampling_config *config) {
    lp_sampling_config copy = {LP_PEEK(&config->cpu_samples), LP_PEEK(&config->context_switches),
                               LP_PEEK(&config->rate),        config->unwinds,
                               config->wants_timer,           config->counters};
    return copy;
}

bool lp_change_sampling_config(lp_sampling_config *config, lp_sampling_part part, int64_t value) {
    if (part == LP_SAMPLING_CPU || part == LP_SAMPLING_SWITCHES)
        LP_POKE(part == LP_SAMPLING_CPU ? &config->cpu_samples : &config->context_switches,
                value != 0);
    else if (part == LP_SAMPLING_RATE && value >= 1 && value <= LP_MAX_SAMPLE_RATE)
        LP_POKE(&config->rate, (uint32_t)value);
    else
        return false;
    return true;
}

static bool set_sampling_part(lp_settings *settings, lp_sampling_part part, const char *text) {
    bool on;
    return set_switch(&on, text) && lp_change_sampling_config(&settings->sampling, part, on);
}

static bool set_cpu_samples(lp_settings *s, const char *text) {
    return set_sampling_part(s, LP_SAMPLING_CPU, text);
}
static bool set_context_switches(lp_settings *s, const char *text) {
    return set_sampling_part(s, LP_SAMPLING_SWITCHES, text);
}
static bool set_sample(lp_settings *s, const char *text) {
    return set_cpu_samples(s, text) && set_context_switches(s, text);
}
static bool set_zone_cores(lp_settings *s, const char *text) {
    return set_switch(&s->notes_cores, text);
}

static bool set_heap(lp_settings *s, const char *text) {
    return set_switch(&s->records_heap, text);
}
static bool set_locks(lp_settings *s, const char *text) {
    return set_switch(&s->records_locks, text);
}
static bool set_gpu(lp_settings *s, const char *text) {
    return set_switch(&s->records_gpu, text);
}
static bool set_gpu_images(lp_settings *s, const char *text) {
    return set_switch(&s->takes_gpu_images, text);
}

static bool set_heap_sample(lp_settings *s, const char *text) {
    uint64_t bytes;
    if (!lp_parse_size(text, &bytes) || bytes > LP_KIB * LP_KIB * LP_KIB)
        return false;
    s->heap_sample_bytes = (uint32_t)bytes;
    return true;
}

static bool set_heap_resolution(lp_settings *s, const char *text) {
    int64_t ns;
    if (!lp_parse_duration(text, &ns) || ns > LP_SECOND / 100)
        return false;
    s->heap_resolution_ns = ns;
    return true;
}

bool lp_parse_sample_rate(const char *text, uint32_t *rate) {
    static const char *const units[] = {"", "hz", "k", "khz", NULL};
    char digits[16];
    const char *end = text + strspn(text, "0123456789");
    int unit = find_word(end + (*end == ' '), units);
    uint64_t count;
    if (unit < 0 || !copy_part(digits, sizeof digits, text, end) || !lp_parse_count(digits, &count))
        return false;
    count *= unit < 2 ? 1 : 1000;
    if (count < 1 || count > LP_MAX_SAMPLE_RATE)
        return false;
    *rate = (uint32_t)count;
    return true;
}

static bool set_sample_rate(lp_settings *s, const char *text) {
    return lp_parse_sample_rate(text, &s->sampling.rate);
}

static bool set_choice(uint32_t *is_second, const char *text, const char *first,
                       const char *second) {
    const char *const words[] = {first, second, NULL};
    int found = find_word(text, words);
    if (found >= 0)
        *is_second = (uint32_t)found;
    return found >= 0;
}

static bool set_sample_unwind(lp_settings *s, const char *text) {
    return set_choice(&s->sampling.unwinds, text, "fp", "dwarf");
}
static bool set_sampler(lp_settings *s, const char *text) {
    return set_choice(&s->sampling.wants_timer, text, "auto", "timer");
}

static bool set_counters(lp_settings *settings, const char *text) {
    uint32_t counters = 0;
    if (*lp_take_counter_names(text, &counters) || !counters)
        return false;
    settings->sampling.counters |= counters;
    return set_sample(settings, "1");
}

bool lp_environment_mentions_sampling(void) {
    return lp_os_environment("LAPSE_COUNTERS") || lp_os_environment("LAPSE_SAMPLE") ||
           lp_os_environment("LAPSE_CPU_SAMPLES") || lp_os_environment("LAPSE_CONTEXT_SWITCHES");
}

bool lp_environment_leaves_switches_open(void) {
    const char *ranks = lp_os_environment("LAPSE_RANKS");
    lp_settings settings;
    return !lp_os_environment("LAPSE_SAMPLE") && !lp_os_environment("LAPSE_CONTEXT_SWITCHES") &&
           !(ranks && set_ranks(&settings, ranks) && settings.is_left_out);
}

#define LP_SWITCH_FORMS "1 or 0"
#define LP_RULE_FORMS(value) \
    "PATTERN=VALUE, several joined by commas. PATTERN is " LP_PATTERN_FORMS ". VALUE is " value

const lp_setting *lp_setting_table(void) {
    static const lp_setting table[] = {
        {"LAPSE_SUSPENDED", "suspended", NULL, "start suspended", LP_SWITCH_FORMS, false,
         set_suspended},
        {"LAPSE_DELAY", "delay", "TIME", "stay suspended for this long after the start",
         LP_DURATION_FORMS, false, set_delay},
        {"LAPSE_DURATION", "duration", "TIME", "suspend after recording for this long",
         "more than 0: " LP_DURATION_FORMS, false, set_duration},
        {"LAPSE_FRAMES", "frames", "[SET=]A:B", "record only frames A to B, counted from 0",
         LP_RANGE_FORMS ", perhaps after SET=", false, set_frame_window},
        {"LAPSE_TOGGLE_SIGNAL", "toggle-signal", "SIGNAL", "suspend or resume on this signal",
         LP_SIGNAL_FORMS, false, set_toggle},
        {"LAPSE_MIN_DURATION", "min-duration", "PATTERN=TIME",
         "keep matching zones only from this length up", LP_RULE_FORMS(LP_DURATION_FORMS), true,
         set_thresholds},
        {"LAPSE_STATUS", "status", "PATTERN=STATUS", "switch matching sites, as in 'log*=off'",
         LP_RULE_FORMS(LP_STATUS_FORMS), true, set_statuses},
        {"LAPSE_RANKS", "ranks", "LIST", "under mpirun or srun, record only these, as in 0,4-7",
         LP_RANKS_FORMS, false, set_ranks},
        {"LAPSE_MAX_SIZE", "max-size", "SIZE", "end the recording before its file is larger",
         "64K or more: " LP_SIZE_FORMS, false, set_max_size},
        {"LAPSE_WRITE_INTERVAL", "write-interval", "TIME",
         "the longest wait between writes (40ms; 5s for a rank)", "more than 0: " LP_DURATION_FORMS,
         false, set_write_interval},
        {"LAPSE_COUNTERS", "counters", "LIST",
         "sample, and count such as page-faults,cycles,instructions", LP_COUNTER_FORMS, true,
         set_counters},
        {"LAPSE_SAMPLE", "sample", NULL, "both of the next two; needs no instrumentation",
         LP_SWITCH_FORMS, false, set_sample},
        {"LAPSE_CPU_SAMPLES", "cpu-samples", NULL, "sample the call stacks of running threads",
         LP_SWITCH_FORMS, false, set_cpu_samples},
        {"LAPSE_CONTEXT_SWITCHES", "context-switches", NULL,
         "record when threads run, also in uninstrumented processes", LP_SWITCH_FORMS, false,
         set_context_switches},
        {"LAPSE_SAMPLE_RATE", "sample-rate", "HZ", "samples a second of each thread (1000)",
         LP_SAMPLE_RATE_FORMS, false, set_sample_rate},
        {"LAPSE_SAMPLE_UNWIND", "sample-unwind", "fp|dwarf",
         "find callers by frame pointers or tables (dwarf)", "fp or dwarf", false,
         set_sample_unwind},
        {"LAPSE_SAMPLER", "sampler", "auto|timer", "timer samples without perf events",
         "auto or timer", false, set_sampler},
        {"LAPSE_HEAP", "heap", NULL, "record every allocation of an unchanged program",
         LP_SWITCH_FORMS, false, set_heap},
        {"LAPSE_HEAP_SAMPLE", "heap-sample", "SIZE",
         "only one for about so many bytes, for long runs",
         "up to 1G, or 0 for all: " LP_SIZE_FORMS, false, set_heap_sample},
        {"LAPSE_HEAP_RESOLUTION", "heap-resolution", "TIME",
         "how early an allocation's time may be (1ms)", "up to 10ms: " LP_DURATION_FORMS, false,
         set_heap_resolution},
        {"LAPSE_LOCKS", "locks", NULL, "record the contended pthread locks of an unchanged program",
         LP_SWITCH_FORMS, false, set_locks},
        {"LAPSE_GPU", "gpu", NULL, "record an unchanged program's Vulkan, OpenGL and NVTX",
         LP_SWITCH_FORMS, false, set_gpu},
        {"LAPSE_GPU_IMAGES", "gpu-images", NULL, "the same, with an image of each frame",
         LP_SWITCH_FORMS, false, set_gpu_images},
        {"LAPSE_ZONE_CORES", "zone-cores", NULL, "zones record the cores they begin and end on",
         LP_SWITCH_FORMS, false, set_zone_cores},
        {"LAPSE_POOL", "pool", "SIZE", "memory for what is not yet packed (64M)",
         "64K to 16G: " LP_SIZE_FORMS, false, set_pool},
        {"LAPSE_OVERFLOW", "overflow", "wait|drop", "what a thread does when the pool is full",
         "wait or drop", false, set_overflow},
        {"LAPSE_CLOCK", "clock", "CLOCK", "auto, counter or monotonic",
         "auto, counter or monotonic", false, set_clock},
        {"LAPSE_FLIGHT", "flight", "SIZE", "also keep the latest data in memory, for snapshots",
         "64K or more: " LP_SIZE_FORMS, false, set_flight},
        {"LAPSE_SNAPSHOT_PATH", "snapshot-path", "PATH",
         "snapshots are PATH-1.lapse and so on (snapshot)", "a path", false, set_snapshot_path},
        {"LAPSE_SNAPSHOT_SIGNAL", "snapshot-signal", "SIGNAL", "take a snapshot on this signal",
         LP_SIGNAL_FORMS, false, set_snapshot_signal},
        {"LAPSE_FRAME_BUDGET", "frame-budget", "[SET=]TIME",
         "take a snapshot when a frame is longer",
         "more than 0: " LP_DURATION_FORMS ", perhaps after SET=", false, set_frame_budget},
        {"LAPSE_ZONE_BUDGET", "zone-budget", "PATTERN=TIME",
         "take a snapshot when a matching zone is longer", LP_RULE_FORMS(LP_DURATION_FORMS), true,
         set_zone_budgets},
        {"LAPSE_SKIP_FRAMES", "skip-frames", "N", "budgets ignore the first N frames",
         LP_COUNT_FORMS, false, set_skipped},
        {"LAPSE_SNAPSHOT_AFTER", "snapshot-after", "TIME",
         "time to include after a budget was missed (200ms)", LP_DURATION_FORMS, false, set_after},
        {"LAPSE_SNAPSHOT_MAX", "snapshot-max", "N", "most snapshots that budgets may trigger (10)",
         LP_COUNT_FORMS, false, set_max_snapshots},
        {"LAPSE_LISTEN", "listen", "[HOST:]PORT", "let viewers and lapse control attach there",
         LP_LISTENING_FORMS, false, set_listen},
        {"LAPSE_ON_DEMAND", NULL, NULL, "record only while someone is attached", LP_SWITCH_FORMS,
         false, set_on_demand},
        {"LAPSE_OVERWRITE", NULL, NULL, "replace the trace that LAPSE_OUTPUT names",
         LP_SWITCH_FORMS, false, set_overwrite},
        {"LAPSE_CRASH_HANDLER", NULL, NULL, "record crashes (1)", LP_SWITCH_FORMS, false,
         set_catch_crashes},
        {NULL, NULL, NULL, NULL, NULL, false, NULL}};
    return table;
}

void lp_settings_from_environment(lp_settings *settings) {
    memset(settings, 0, sizeof *settings);
    settings->pool_bytes = 64 * LP_KIB * LP_KIB;
    settings->catch_crashes = true;
    settings->rank = lp_launch_rank();
    settings->snapshot_after_ns = 200 * LP_MILLISECOND;
    settings->max_snapshots = 10;
    settings->heap_resolution_ns = LP_MILLISECOND;
    settings->sampling.rate = LP_USUAL_SAMPLE_RATE;
    settings->sampling.unwinds = true;
    for (const lp_setting *setting = lp_setting_table(); setting->variable; setting++) {
        const char *text = lp_os_environment(setting->variable);
        if (text && !setting->parse(settings, text))
            lp_os_say("ignoring %s=%.200s: expected %s", setting->variable, text, setting->forms);
    }
    if (!settings->snapshot_path[0])
        set_snapshot_path(settings, "snapshot");
}
