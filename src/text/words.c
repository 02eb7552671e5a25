#include "text/words.h"

const char *const lp_severity_words[] = {"trace", "debug", "info", "warning",
                                         "error", "fatal", NULL};

const char *lp_plot_format_word(int64_t format) {
    static const char *const words[] = {"number", "bytes", "percent", "watts", "nanoseconds"};
    return LP_WORD_AT(words, format);
}

const char *lp_track_kind_word(const lapse_definition *track) {
    static const char *const words[] = {[LAPSE_DEFINES_THREAD] = "thread",
                                        [LAPSE_DEFINES_FIBER] = "fiber",
                                        [LAPSE_DEFINES_LANE] = "lane"};
    return lp_is_queue(track) ? "queue" : LP_WORD_AT(words, track->kind);
}
