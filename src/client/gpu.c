/* GPU zones: each call is one entry, and the drain (capture/drain/queues.c) does the rest. */
#include "../../include/lapse/gpu.h"
#include "zones.h"

#include <assert.h>
#include <float.h>

static_assert(LAPSE_GPU_IS_RECORDED(LP_GPU_SERIAL + 1) &&
                  !LAPSE_GPU_IS_RECORDED(LP_GPU_SUPPRESSES | LP_GPU_SERIAL),
              "the header knows where a zone has its queue");

static lp_record *find_queue(lapse_id queue) {
    lp_pool *pool = queue ? lp_client_pool() : NULL;
    return pool ? lp_pool_record(pool, queue, LP_RECORD_QUEUE) : NULL;
}

lapse_id lapse_gpu_queue_define(const char *name, double ns_per_tick, unsigned bits) {
    lp_pool *pool = lp_client_pool();
    if (!pool)
        return 0;
    if (!bits || !(ns_per_tick >= FLT_MIN && ns_per_tick <= 1e9)) {
        lp_warn_about("gpu_no_timestamps", "the GPU queue '%s' has no timestamps, and so no zones",
                      name ? name : "");
        return 0;
    }
    lapse_site content = {
        name, NULL, NULL, (uint32_t)LP_ADD(&pool->last_span, 1), 0, 0, (uint16_t)LP_MIN(bits, 64u),
        0};
    float period = (float)ns_per_tick;
    memcpy(&content.color, &period, sizeof period);
    lp_record *record = lp_define(LP_RECORD_QUEUE, &content);
    return record ? record->site.id : 0;
}

void lapse_gpu_queue_name(lapse_id queue, const char *name) {
    lp_record *record = find_queue(queue);
    if (record)
        LP_EXCHANGE(&record->state.queue.name, lp_define_name(LP_RECORD_THREAD_NAME, name));
}

/* Written whatever the gates say, since it bears on zones of other times. */
static bool write_of_queue(lapse_id queue, lp_gpu_news news, uint64_t first, uint64_t second,
                           uint64_t third) {
    lp_thread *thread = lp_writing_thread();
    if (!thread)
        return false;
    lp_entry entry =
        lp_new_entry(LP_ENTRY_GPU_NEWS, queue, lp_pool_ordered_ticks(lp_pool_of(thread)));
    entry.flags = news;
    lp_add_field(&entry, first);
    lp_add_field(&entry, second);
    if (news == LP_GPU_CALIBRATED)
        lp_add_field(&entry, third);
    lp_write(thread, &entry, LP_AN_EVENT);
    return true;
}

void lapse_gpu_calibrate(lapse_id queue, uint64_t ticks, int64_t before, int64_t after) {
    lp_record *record = find_queue(queue);
    uint64_t error = (((uint64_t)after - (uint64_t)before) + 1) / 2;
    if (!record || after < before || error > UINT32_MAX ||
        write_of_queue(queue, LP_GPU_CALIBRATED, ticks, (uint64_t)before + error, error))
        return;
    /* For a drain that starts later. The exchanges pair with the loads in take_kept_calibration. */
    LP_EXCHANGE(&record->state.queue.time, 0);
    LP_EXCHANGE(&record->state.queue.ticks, ticks);
    LP_EXCHANGE(&record->state.queue.error_ns, (uint32_t)error);
    LP_EXCHANGE(&record->state.queue.time, before + (int64_t)error);
}

void lapse_gpu_disjoint(lapse_id queue) {
    lp_record *record = find_queue(queue);
    if (record && !write_of_queue(queue, LP_GPU_DISJOINT, 0, 0, 0))
        LP_EXCHANGE(&record->state.queue.time, 0);
}

lapse_gpu_zone lapse_gpu_submit(lapse_id queue, lapse_site *site, const char *name,
                                lapse_gpu_zone parent) {
    lp_thread *thread = queue && site ? lp_recording_thread(LP_FOR_ZONE) : NULL;
    if (!thread)
        return 0;
    bool suppresses = parent & LP_GPU_SUPPRESSES;
    bool is_admitted = lp_admit_nested_zone(thread, lp_site_id(site), &suppresses);
    lapse_gpu_zone marks = suppresses ? LP_GPU_SUPPRESSES : 0;
    parent &= LP_GPU_SERIAL;
    if (!is_admitted)
        return marks | parent;
    lp_pool *pool = lp_pool_of(thread);
    lapse_gpu_zone zone = (uint64_t)(queue % LP_MAX_RECORDS) << LP_GPU_QUEUE_SHIFT |
                          ((LP_ADD(&pool->last_span, 1) + 1) & LP_GPU_SERIAL);
    lp_entry entry = lp_new_entry(LP_ENTRY_GPU_SUBMIT, lp_site_id(site), lp_pool_ticks(pool));
    lp_add_field(&entry, zone);
    lp_add_field(&entry, parent);
    lp_add_limits_to_entry(thread, &entry);
    if (name)
        entry.text = lp_text_of(name, LAPSE_TERMINATED);
    return marks | (lp_write(thread, &entry, LP_A_ZONE) ? zone : parent);
}

void lapse_gpu_report(const lapse_gpu_timestamp *timestamps, size_t count) {
    lp_thread *thread = timestamps && count ? lp_writing_thread() : NULL;
    if (!thread)
        return;
    lp_entry entry = lp_new_entry(LP_ENTRY_GPU_NEWS, 0, lp_pool_ordered_ticks(lp_pool_of(thread)));
    entry.flags = LP_GPU_TIMESTAMPS;
    for (size_t at = 0, part; at < count; at += part) {
        part = LP_MIN(count - at, LP_TEXT_PART_BYTES / sizeof *timestamps);
        entry.text.bytes = (const char *)(timestamps + at);
        entry.text.size = part * sizeof *timestamps;
        lp_write(thread, &entry, LP_AN_EVENT);
    }
}

void lapse_gpu_began(lapse_gpu_zone zone, uint64_t ticks) {
    const lapse_gpu_timestamp timestamp = {zone, ticks};
    lapse_gpu_report(&timestamp, LAPSE_GPU_IS_RECORDED(zone));
}

void lapse_gpu_ended(lapse_gpu_zone zone, uint64_t ticks) {
    lapse_gpu_began(zone | LAPSE_GPU_END, ticks);
}

static void write_of_zone(lapse_gpu_zone zone, lp_gpu_news news) {
    if (lp_gpu_queue_of(zone))
        write_of_queue(lp_gpu_queue_of(zone), news, zone & LP_GPU_SERIAL, 0, 0);
}

void lapse_gpu_cancel(lapse_gpu_zone zone) {
    write_of_zone(zone, LP_GPU_CANCELLED);
}

void lapse_gpu_lose(lapse_gpu_zone zone) {
    write_of_zone(zone, LP_GPU_LOST);
}
