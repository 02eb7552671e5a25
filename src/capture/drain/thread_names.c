/* The names that threads have from the system, for those that the program has not named to Lapse.
 *
 * Any thread may rename any other at any time, and nothing tells of that. A thread leaves its name
 * in its slot when it first records, and when it or its process ends or crashes. In between the
 * drain asks, less often as the thread grows older and as there are more of them. */
#include "../sampling/sampled.h"

#define LP_FIRST_ASKING_NS (100 * LP_MILLISECOND)
#define LP_MOST_ASKED_AT_ONCE 16

static void take_system_name(lp_reader *reader, const char *name) {
    if (strncmp(name, reader->source->pool->inherited_thread_name, LP_SYSTEM_NAME_SIZE) == 0)
        name = "";
    if (strcmp(name, reader->system_name) == 0)
        return;
    memcpy(reader->system_name, name, strlen(name) + 1);
    reader->system_name_is_new = true;
}

/* A name that is read while it is written is read again, since its count then changes. */
void lp_reader_follow_system_name(lp_reader *reader) {
    /* Pairs with the add in lp_note_system_name. */
    uint32_t changes = LP_LOAD(&reader->thread->system_name_changes);
    if (reader->own_track && changes == reader->system_name_changes)
        return;
    if (!reader->own_track)
        reader->adopted_at = reader->name_asked_at = reader->source->now;
    reader->system_name_changes = changes;
    char name[LP_SYSTEM_NAME_SIZE];
    for (size_t i = 0; i < LP_SYSTEM_NAME_SIZE / 8; i++) {
        uint64_t word = LP_PEEK(&reader->thread->system_name[i]);
        memcpy(name + i * sizeof word, &word, sizeof word);
    }
    name[sizeof name - 1] = '\0';
    if (name[0])
        take_system_name(reader, name);
}

static bool is_due_for_asking(const lp_reader *reader) {
    int64_t longest = LP_SECOND + (int64_t)reader->source->reader_count * 2 * LP_MILLISECOND;
    int64_t interval = LP_MAX(reader->name_asked_at - reader->adopted_at, LP_FIRST_ASKING_NS);
    return reader->source->now - reader->name_asked_at >= LP_MIN(interval, longest);
}

void lp_source_ask_thread_names(lp_source *source, bool of_all) {
    size_t left = of_all ? SIZE_MAX : LP_MOST_ASKED_AT_ONCE;
    for (size_t i = 0; left && i < source->reader_count; i++) {
        lp_reader *reader = source->readers[i];
        if (!reader->own_track || reader->name || reader->own_track->ended_at ||
            !(of_all || is_due_for_asking(reader)))
            continue;
        left--;
        reader->name_asked_at = source->now;
        lp_reader_follow_system_name(reader);
        uint32_t thread = lp_known_id_of_pools_thread(source, LP_PEEK(&reader->thread->os_id));
        char name[LP_SYSTEM_NAME_SIZE] = "";
        if (thread)
            lp_os_name_of(thread, name, sizeof name);
        if (name[0])
            take_system_name(reader, name);
    }
}
