/* tracy-csvexport: a trace's zones, plots or messages in Tracy's columns. Rows are streamed. Unlike
 * Tracy's, a field is quoted if it would break its row, and cannot be taken for a formula. */
#include "cli/trace_input.h"
#include "cli/tracy/programs.h"
#include "cli/tracy/site_times.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "store/store.h"
#include "text/escape.h"
#include "text/values.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char usage[] =
    "Usage: tracy-csvexport [OPTION]... TRACE\n"
    "Prints statistics for each zone's place in the source, as CSV.\n"
    "  -f, --filter TEXT         only zones and plots with TEXT in their name\n"
    "  -c, --case                let the filter tell upper from lower case\n"
    "  -s, --sep TEXT            what stands between fields (default ,)\n"
    "  -e, --self                leave out the time in children\n"
    "  -t, --truncated_mean[=P]  add percentile P (1 to 99, default 90) and the mean up to it\n"
    "  -u, --unwrap              a row for each zone\n"
    "  -p, --plot                with -u, also a row for each point of a plot\n"
    "  -m, --messages            only the messages\n"
    "  -g, --gpu                 only GPU zones\n";

typedef struct exporter {
    const char *filter, *separator;
    bool minds_case, takes_self, unwraps, adds_plots, lists_messages, lists_gpu;
    unsigned percent;
    lapse_trace *trace;
    lp_buffer row;
    bool row_has_field;
} exporter;

static const char *parse(exporter *out, int count, char **words) {
    static const struct option long_options[] = {{"filter", required_argument, NULL, 'f'},
                                                 {"case", no_argument, NULL, 'c'},
                                                 {"sep", required_argument, NULL, 's'},
                                                 {"self", no_argument, NULL, 'e'},
                                                 {"truncated_mean", optional_argument, NULL, 't'},
                                                 {"unwrap", no_argument, NULL, 'u'},
                                                 {"plot", no_argument, NULL, 'p'},
                                                 {"messages", no_argument, NULL, 'm'},
                                                 {"gpu", no_argument, NULL, 'g'},
                                                 {"help", no_argument, NULL, 'h'},
                                                 {0}};
    for (int option;
         (option = getopt_long(count, words, "f:cs:et::upmgh", long_options, NULL)) != -1;) {
        out->minds_case |= option == 'c';
        out->takes_self |= option == 'e';
        out->unwraps |= option == 'u';
        out->adds_plots |= option == 'p';
        out->lists_messages |= option == 'm';
        out->lists_gpu |= option == 'g';
        if (option == 'f')
            out->filter = optarg;
        else if (option == 's')
            out->separator = optarg;
        else if (option == 't')
            out->percent =
                optarg ? (unsigned)lp_tracy_number("--truncated_mean", optarg, 1, 99) : 90;
        else if (option == 'h' || option == '?')
            lp_tracy_exit_with_usage(usage, option == 'h');
    }
    if (count - optind != 1)
        lp_tracy_exit_with_usage(usage, false);
    return words[optind];
}

static lp_buffer *next_field(exporter *out) {
    lp_put_chars(&out->row, out->row_has_field ? out->separator : "");
    out->row_has_field = true;
    return &out->row;
}

static void put_text(exporter *out, lapse_text text) {
    lp_escape_field(next_field(out), text, out->separator);
}

static void put_integer(exporter *out, int64_t number) {
    lp_put_format(next_field(out), "%" PRId64, number);
}

static void put_fraction(exporter *out, double number) {
    lp_put_format(next_field(out), "%f", number);
}

static void put_nothing(exporter *out, unsigned fields) {
    while (fields--)
        next_field(out);
}

static void put_titles(exporter *out, const char *comma_separated) {
    for (const char *title = comma_separated; *title; title += *title == ',') {
        size_t size = strcspn(title, ",");
        lp_put_bytes(next_field(out), title, size);
        title += size;
    }
}

static void put_site(exporter *out, lapse_id id) {
    const lapse_definition *site = lapse_trace_definition(out->trace, id);
    put_text(out, lp_text_of(site->name));
    put_text(out, lp_text_of(site->file));
    put_integer(out, site->line);
}

static void end_row(exporter *out) {
    lp_put_chars(&out->row, "\n");
    lp_require_memory(!out->row.failed);
    fwrite(out->row.bytes, 1, out->row.size, stdout);
    out->row.size = 0;
    out->row_has_field = false;
}

static bool passes_filter(const exporter *out, lapse_id id) {
    if (!*out->filter)
        return true;
    const lapse_definition *named = lapse_trace_definition(out->trace, id);
    return named && (out->minds_case ? strstr : strcasestr)(named->name, out->filter);
}

/* The next zone that counts, and its time. */
static const lapse_zone *next_zone(const exporter *out, lapse_zone_cursor *zones, int64_t *ns) {
    for (const lapse_zone *zone; (zone = lapse_zones_next(zones));) {
        *ns = lp_length(zone->begin, zone->end);
        if (!*ns || zone->flags & LAPSE_ZONE_UNFINISHED || !passes_filter(out, zone->site) ||
            lp_site_is_gpu(out->trace, zone->site) != out->lists_gpu)
            continue;
        if (out->takes_self)
            *ns = lp_self_ns(zone);
        return zone;
    }
    return NULL;
}

static lapse_zone_cursor *open_zones(const exporter *out) {
    lapse_zone_cursor *zones = lapse_zones_open(out->trace, 0, INT64_MIN, INT64_MAX);
    lp_require_memory(zones);
    return zones;
}

static lapse_event_cursor *open_events(const exporter *out, lapse_event_family family) {
    lapse_event_cursor *events = lapse_events_open(out->trace, family, 0, INT64_MIN, INT64_MAX);
    lp_require_memory(events);
    return events;
}

static void list_sites(exporter *out) {
    lp_times_by_site times = lp_times_by_site_start(out->percent);
    lapse_zone_cursor *zones = open_zones(out);
    int64_t ns;
    for (const lapse_zone *zone; (zone = next_zone(out, zones, &ns));)
        lp_require_memory(lp_times_by_site_add(&times, zone->site, ns));
    lapse_zones_close(zones);

    put_titles(out,
               "name,src_file,src_line,total_ns,total_perc,counts,mean_ns,min_ns,max_ns,std_ns");
    if (out->percent)
        put_titles(out, "percentile_ns,truncated_mean_ns");
    end_row(out);
    size_t count;
    lp_site_times *sites = lp_times_by_site_finish(&times, &count);
    int64_t end = LP_MAX(lapse_trace_get_info(out->trace)->end, 1);
    for (size_t i = 0; i < count; i++) {
        const lp_site_times *site = &sites[i];
        put_site(out, (lapse_id)site->site);
        put_integer(out, site->total);
        put_fraction(out, 100 * (double)site->total / (double)end);
        put_integer(out, (int64_t)site->count);
        put_integer(out, lp_site_times_mean(site));
        put_integer(out, site->min);
        put_integer(out, site->max);
        put_fraction(out, lp_site_times_deviation(site));
        if (out->percent) {
            put_integer(out, site->percentile);
            put_integer(out, site->truncated_mean);
        }
        end_row(out);
    }
    free(sites);
}

/* Zones come track after track, so a thread's small number is a count of the tracks so far. */
static void list_zones(exporter *out) {
    put_titles(out, "name,src_file,src_line,ns_since_start,exec_time_ns,thread,value");
    end_row(out);
    lapse_zone_cursor *zones = open_zones(out);
    lapse_id track = 0;
    int64_t ns, thread = 0;
    for (const lapse_zone *zone; (zone = next_zone(out, zones, &ns)); track = zone->track) {
        thread += zone->track != track;
        put_site(out, zone->site);
        put_integer(out, zone->begin);
        put_integer(out, ns);
        put_integer(out, thread);
        put_text(out, zone->notes ? zone->notes->text : lp_text_of(""));
        end_row(out);
    }
    lapse_zones_close(zones);
}

static void list_plot_points(exporter *out) {
    lapse_event_cursor *events = open_events(out, LAPSE_FAMILY_PLOTS);
    for (const lapse_event *event; (event = lapse_events_next(events));) {
        double value;
        const lapse_definition *plot = lapse_trace_definition(out->trace, event->subject);
        if (!plot || !lp_value_number(event, &value) || !passes_filter(out, plot->id))
            continue;
        put_text(out, lp_text_of(plot->name));
        put_nothing(out, 2);
        put_integer(out, event->time);
        put_nothing(out, 2);
        put_fraction(out, value);
        end_row(out);
    }
    lapse_events_close(events);
}

static void list_messages(exporter *out) {
    if (!lapse_trace_count_events(out->trace, 0, LAPSE_EVENT_MESSAGE)) {
        puts("The trace has no messages.");
        return;
    }
    put_titles(out, "MessageName,total_ns");
    end_row(out);
    lapse_event_cursor *events = open_events(out, LAPSE_FAMILY_MESSAGES);
    for (const lapse_event *event; (event = lapse_events_next(events));) {
        if (event->type != LAPSE_EVENT_MESSAGE)
            continue;
        put_text(out, event->text);
        put_integer(out, event->time);
        end_row(out);
    }
    lapse_events_close(events);
}

static void list_gpu_zones(exporter *out) {
    put_titles(out, "name,src_file,Time from start of program,GPU execution time");
    end_row(out);
    lapse_zone_cursor *zones = open_zones(out);
    int64_t ns;
    for (const lapse_zone *zone; (zone = next_zone(out, zones, &ns));) {
        const lapse_definition *site = lapse_trace_definition(out->trace, zone->site);
        put_text(out, zone->notes && zone->notes->name.size ? zone->notes->name
                                                            : lp_text_of(site->name));
        put_text(out, lp_text_of(site->file));
        put_integer(out, zone->begin);
        put_integer(out, ns);
        end_row(out);
    }
    lapse_zones_close(zones);
}

int lp_tracy_csvexport(int count, char **words) {
    exporter out = {.filter = "", .separator = ","};
    const char *path = parse(&out, count, words);
    lapse_error error;
    out.trace = lapse_trace_open(path, 0, &error);
    if (!out.trace) {
        lp_notify("%s", error.text);
        return 1;
    }
    if (out.lists_messages) {
        list_messages(&out);
    } else if (out.lists_gpu) {
        list_gpu_zones(&out);
    } else if (out.unwraps) {
        list_zones(&out);
        if (out.adds_plots)
            list_plot_points(&out);
    } else {
        list_sites(&out);
    }
    lp_buffer_free(&out.row);
    int failure = fflush(stdout) != 0 || ferror(stdout) ? errno : 0;
    lp_trace_input_close_about(out.trace, path, LP_ABOUT_ZONES | LP_ABOUT(PLOTS));
    if (failure && failure != EPIPE)
        lp_notify("cannot write the output: %s", strerror(failure));
    return failure && failure != EPIPE;
}
