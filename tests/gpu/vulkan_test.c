/* <lapse/gpu/vulkan.h>, on lavapipe. */
#include "vulkan_device.h"

#include <lapse/gpu/vulkan.h>

static lapse_vk *vk;
static bool is_lost;

static void count_no_bits(VkPhysicalDevice device, uint32_t *count,
                          VkQueueFamilyProperties *families) {
    vkGetPhysicalDeviceQueueFamilyProperties(device, count, families);
    families[0].timestampValidBits = 0;
}

static PFN_vkVoidFunction find_without_timestamps(VkInstance instance, const char *name) {
    return strcmp(name, "vkGetPhysicalDeviceQueueFamilyProperties") == 0
               ? (PFN_vkVoidFunction)count_no_bits
               : vkGetInstanceProcAddr(instance, name);
}

static VkResult ask_fence(VkDevice device, VkFence fence) {
    return is_lost ? VK_ERROR_DEVICE_LOST : vkGetFenceStatus(device, fence);
}

static PFN_vkVoidFunction find_of_device(VkDevice device, const char *name) {
    return strcmp(name, "vkGetFenceStatus") == 0 ? (PFN_vkVoidFunction)ask_fence
                                                 : vkGetDeviceProcAddr(device, name);
}

static void start_with(PFN_vkGetInstanceProcAddr find) {
    open_vulkan(strcmp(program_argument, "uncalibrated") != 0);
    vk = lapse_vk_create(&(lapse_vk_info){gpu.instance, gpu.physical, gpu.device, gpu.queue, 0,
                                          find, find_of_device, "graphics", NULL});
}

#define start() start_with(vkGetInstanceProcAddr)

static void finish(void) {
    lapse_vk_destroy(vk);
    close_vulkan();
}

static VkCommandBuffer begin_primary(void) {
    return begin_commands(new_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY));
}

static lapse_vk_zone begin(VkCommandBuffer commands, const char *name) {
    return lapse_vk_begin(vk, commands, lapse_site_define(&(lapse_site){.name = name}), NULL);
}

static lapse_vk_zone add_zone(VkCommandBuffer commands, const char *name) {
    lapse_vk_zone zone = begin(commands, name);
    fill(commands);
    lapse_vk_end(vk, commands, zone);
    return zone;
}

static VkCommandBuffer record_zone(const char *name) {
    VkCommandBuffer commands = begin_primary();
    add_zone(commands, name);
    vkEndCommandBuffer(commands);
    return commands;
}

static void submit(VkCommandBuffer commands) {
    lapse_vk_submit(vk, 1, &commands);
    submit_commands(commands);
}

PROGRAM(measures) {
    start();
    VkCommandBuffer commands = new_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (int frame = 0; frame < 20; frame++) {
        lapse_vk_forget(vk, commands);
        lapse_vk_zone zone = add_zone(begin_commands(commands), "measured");
        vkEndCommandBuffer(commands);
        submit(commands);
        vkQueueWaitIdle(gpu.queue);
        uint64_t ticks[2];
        REQUIRE(vkGetQueryPoolResults(gpu.device, vk->queries, zone, 2, sizeof ticks, ticks,
                                      sizeof *ticks, VK_QUERY_RESULT_64_BIT) == VK_SUCCESS);
        note_direct_times(ticks[0], ticks[1]);
        lapse_vk_collect(vk);
    }
    finish();
}

TEST(times_agree_with_the_queries) {
    record(IN_RECORDER, ON_A_DRIVER, "measures");
    expect(AGREEMENT, "20,20,20");
    expect("select distinct queue, delay_ns >= 0 from gpu_zones", "graphics,1");
    expect_no_warnings();
    record(IN_PROGRAM, ON_A_DRIVER, "measures uncalibrated");
    expect(AGREEMENT, "20,20,20");
    expect_no_warnings();
}

PROGRAM(spans_and_repeats) {
    start();
    VkCommandBuffer secondary = begin_commands(new_commands(VK_COMMAND_BUFFER_LEVEL_SECONDARY));
    add_zone(secondary, "secondary");
    vkEndCommandBuffer(secondary);

    VkCommandBuffer first = begin_primary(), last = begin_primary();
    lapse_vk_zone frame = begin(first, "frame");
    begin_render_pass(first);
    LAPSE_SITE(site, "material");
    char name[] = "water";
    lapse_vk_end(vk, first, lapse_vk_begin(vk, first, &site, name));
    name[0] = 'l';
    vkCmdEndRenderPass(first);
    vkEndCommandBuffer(first);
    lapse_vk_execute(vk, last, 1, &secondary);
    vkCmdExecuteCommands(last, 1, &secondary);
    lapse_vk_end(vk, last, frame);
    vkEndCommandBuffer(last);
    VkCommandBuffer between = record_zone("between");
    record_zone("never submitted");

    /* Any wait for the GPU would last for ever. */
    hold_queue();
    for (int i = 0; i < 30; i++) {
        submit(first);
        submit(between);
        submit(last);
        if (i % 3 == 0)
            lapse_vk_collect(vk);
    }
    release_queue();
    finish();
}

TEST(zones_span_command_buffers_and_count_each_submission_without_a_wait) {
    record(IN_RECORDER, ON_A_DRIVER, "spans_and_repeats");
    expect(DEPTHS, "between,1,30 | frame,0,30 | secondary,1,30 | water,1,30");
    expect("select count(distinct start_ns) from gpu_zones where name = 'between'", "30");
    expect_no_warnings();
}

PROGRAM(falls_behind) {
    start();
    VkCommandBuffer commands = record_zone("held up");
    hold_queue();
    for (int i = 0; i < 260; i++)
        submit(commands);
    release_queue();
    vkQueueWaitIdle(gpu.queue);
    submit(record_zone("later"));
    finish();
}

TEST(what_a_gpu_is_too_far_behind_for_is_counted) {
    record(IN_RECORDER, ON_A_DRIVER, "falls_behind");
    expect(COUNTS, "held up,257 | later,1");
    expect(WARNINGS, "gpu_zones_lost,3");
}

static VkCommandBuffer of_threads[2];
static pthread_mutex_t pool_mutex = PTHREAD_MUTEX_INITIALIZER;

static void record_many(int thread) {
    for (int i = 0; i < 3000; i++) {
        pthread_mutex_lock(&pool_mutex);
        lapse_vk_end(vk, of_threads[thread], begin(of_threads[thread], "many"));
        pthread_mutex_unlock(&pool_mutex);
    }
}

PROGRAM(never_collects_or_forgets) {
    start();
    of_threads[0] = new_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    of_threads[1] = new_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (int frame = 0; frame < 3; frame++) {
        begin_commands(of_threads[0]);
        begin_commands(of_threads[1]);
        run_on_threads(2, record_many);
        for (int i = 0; i < 2; i++) {
            vkEndCommandBuffer(of_threads[i]);
            submit(of_threads[i]);
            vkQueueWaitIdle(gpu.queue);
        }
    }
    finish();
}

TEST(queries_go_round_for_a_program_that_never_collects_or_forgets) {
    /* Its threads hand a mutex to and fro, faster than a loaded recorder reads the switches. */
    record(IN_RECORDER, ON_A_DRIVER " LAPSE_CONTEXT_SWITCHES=0", "never_collects_or_forgets");
    expect(COUNTS, "many,18000");
    expect_no_warnings();
}

PROGRAM(is_suspended_and_mistaken) {
    start();
    lapse_suspend();
    VkCommandBuffer commands = record_zone("recorded while suspended");
    submit(commands);
    lapse_resume();
    submit(commands);
    vkQueueWaitIdle(gpu.queue);
    /* It is not forgotten, so its zone is announced and never written. */
    vkEndCommandBuffer(begin_commands(commands));
    submit(commands);

    commands = begin_primary();
    lapse_vk_end(vk, commands, add_zone(commands, "ended twice"));
    vkEndCommandBuffer(commands);
    submit(commands);
    finish();
}

TEST(submitting_decides_what_is_recorded_and_mistakes_are_warnings) {
    record(IN_RECORDER, ON_A_DRIVER, "is_suspended_and_mistaken");
    expect(COUNTS, "ended twice,1 | recorded while suspended,1");
    expect(WARNINGS, "gpu_zones_lost,1 | unmatched_end,1");
}

PROGRAM(has_no_timestamps) {
    start_with(find_without_timestamps);
    REQUIRE(!vk);
    submit(record_zone("none"));
    lapse_vk_collect(vk);
    finish();
}

PROGRAM(loses_its_device) {
    start();
    submit(record_zone("before"));
    for (int i = 0; i < 2; i++) {
        lapse_vk_collect(vk);
        vkQueueWaitIdle(gpu.queue);
    }
    is_lost = true;
    for (int i = 0; i < 5; i++) {
        submit(record_zone("after"));
        lapse_vk_collect(vk);
    }
    finish();
}

TEST(no_timestamps_and_a_lost_device_are_warnings) {
    record(IN_RECORDER, ON_A_DRIVER, "has_no_timestamps");
    expect(WARNINGS, "gpu_no_timestamps,1");
    record(IN_RECORDER, ON_A_DRIVER, "loses_its_device");
    expect(COUNTS, "before,1");
    expect(WARNINGS, "gpu_device_lost,1 | gpu_zones_lost,2");
}
