/* An event only names its flows. Which of those with one id begins it is a matter of time, so they
 * are sorted first. */
#include "convert/perfetto/reader.h"

static void take_list(lp_perfetto_reader *reader, lp_numbers ids, bool is_last,
                      const lp_chrome_event *place) {
    for (uint64_t id; lp_next_number(&ids, &id);) {
        const lapse_id thread = lp_chrome_reader_thread(reader->events, place);
        lapse_id *body = lp_sorter_add(reader->flows, &(lp_sort_record){(int64_t)id, place->time.ns,
                                                                        is_last, 0, sizeof thread});
        if (body)
            *body = thread;
    }
}

void lp_perfetto_take_flows(lp_perfetto_reader *reader, const lp_message *event,
                            const lp_chrome_event *place) {
    take_list(reader, lp_numbers_in(event, EVENT_FLOW, true), false, place);
    take_list(reader, lp_numbers_in(event, EVENT_OLD_FLOW, false), false, place);
    take_list(reader, lp_numbers_in(event, EVENT_LAST_OF_FLOW, true), true, place);
    take_list(reader, lp_numbers_in(event, EVENT_OLD_LAST_OF_FLOW, false), true, place);
}

/* A flow need not be ended, so each step waits to see whether it was the last. */
void lp_perfetto_finish_flows(lp_perfetto_reader *reader) {
    lp_importer *importer = reader->importer;
    lp_loose_flow waiting = {0};
    while (!importer->failed) {
        const lp_sort_record *next = lp_sorter_next(reader->flows);
        const bool goes_on = next && waiting.track && waiting.type != LAPSE_EVENT_FLOW_END &&
                             waiting.id == (uint64_t)next->major;
        if (waiting.type == LAPSE_EVENT_FLOW_STEP && !goes_on)
            waiting.type = LAPSE_EVENT_FLOW_END;
        if (waiting.track)
            lp_assembler_flow(importer->assembler, &waiting);
        if (!next) {
            lp_importer_check(importer, lp_sorter_error(reader->flows));
            return;
        }
        waiting = (lp_loose_flow){.type = next->order ? LAPSE_EVENT_FLOW_END
                                          : goes_on   ? LAPSE_EVENT_FLOW_STEP
                                                      : LAPSE_EVENT_FLOW_BEGIN,
                                  .track = *(const lapse_id *)lp_record_body(next),
                                  .time = next->minor,
                                  .id = (uint64_t)next->major};
    }
}
