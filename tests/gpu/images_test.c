/* Frame images, as libjpeg reads them. */
#include "client/scenario.h"
#include "format/jpeg.h"
#include "support/trace_builder.h"

#include <jpeglib.h>
#include <lapse/gpu.h>

static uint8_t pixels[4 * 1920 * 1080];

/* Red grows to the right and green downwards, and the top left quarter is blue. */
static uint8_t shade(unsigned channel, unsigned x, unsigned y, unsigned width, unsigned height) {
    return channel == 0   ? (uint8_t)(255 * x / width)
           : channel == 1 ? (uint8_t)(255 * y / height)
                          : (x < width / 2 && y < height / 2) * 255;
}

static void give_image(unsigned width, unsigned height, unsigned frames_ago, unsigned flags,
                       ptrdiff_t pitch) {
    uint8_t *top = pitch < 0 ? pixels - pitch * (height - 1) : pixels;
    for (unsigned y = 0; y < height; y++)
        for (unsigned x = 0; x < width; x++)
            for (unsigned channel = 0; channel < 3; channel++)
                top[pitch * y + 4 * x + (flags ? 2 - channel : channel)] =
                    shade(channel, x, y, width, height);
    lapse_frame_image(top, width, height, pitch, frames_ago, flags);
    REQUIRE(lapse_flush() == 0);
}

/* The mean difference from `shade`, with no complaint from the decoder. */
static double error_of_image(int frame) {
    static uint8_t file[LAPSE_MAX_TEXT];
    size_t size = 0, before;
    do {
        char sql[96];
        snprintf(sql, sizeof sql,
                 "select substr(jpeg, %zu, 16000) from frame_images where frame = %d", 2 * size + 1,
                 frame);
        before = size;
        for (const char *hex = ask(TRACE, sql); *hex; hex += 2)
            file[size++] = (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
    } while (size - before == 8000);
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, file, size);
    jpeg_read_header(&jpeg, TRUE);
    jpeg_start_decompress(&jpeg);
    const unsigned width = jpeg.output_width, height = jpeg.output_height;
    double sum = 0;
    for (unsigned y = 0; y < height; y++) {
        jpeg_read_scanlines(&jpeg, (JSAMPROW[]){pixels}, 1);
        for (unsigned i = 0; i < 3 * width; i++)
            sum += abs(pixels[i] - shade(i % 3, i / 3, y, width, height));
    }
    jpeg_finish_decompress(&jpeg);
    jpeg_destroy_decompress(&jpeg);
    assert_int_equal(errors.num_warnings, 0);
    return sum / (3.0 * width * height);
}

PROGRAM(gives_images) {
    give_image(320, 180, 0, 0, 4 * 320);
    LAPSE_FRAME();
    LAPSE_FRAME();
    give_image(160, 96, 1, LAPSE_IMAGE_IS_BGRA, -4 * 200);
    give_image(1920, 1080, 0, 0, 4 * 1920);
    LAPSE_FRAME();
    give_image(101, 67, 0, 0, 4 * 101);
    LAPSE_FRAME();
    give_image(1, 1, 0, 0, 4);
    LAPSE_FRAME();
}

TEST(images_of_any_layout_show_what_was_given) {
    FOR_EACH_HOST(where) {
        record(where, MANUAL, "gives_images");
        expect("select frame, width, height from frame_images",
               "0,320,180 | 1,160,96 | 2,640,360 | 3,101,67 | 4,1,1");
        for (int frame = 0; frame < 5; frame++)
            assert_in_range(error_of_image(frame), 0, 3);
        expect_no_warnings();
    }
}

PROGRAM(gives_noise) {
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof pixels / 4; i++)
        pixels[i] = (state = state * 1664525 + 1013904223) >> 31 ? 255 : 0;
    lapse_frame_image(pixels, 320, 180, 4 * 320, 0, 0);
    LAPSE_FRAME();
    for (int frame = 1; frame < 8; frame++) {
        give_image(320, 180, 0, 0, 4 * 320);
        LAPSE_FRAME();
    }
}

TEST(even_noise_takes_under_15_kb_and_later_images_are_fine_again) {
    record(IN_RECORDER, MANUAL, "gives_noise");
    expect("select count(*), max(size) < 15000 from frame_images", "8,1");
    assert_in_range(error_of_image(0), 50, 255);
    assert_in_range(error_of_image(7), 0, 2);
}

PROGRAM(gives_bad_images) {
    lapse_frame_image(NULL, 4, 4, 16, 0, 0);
    lapse_frame_image(pixels, 0, 4, 16, 0, 0);
    lapse_frame_image(pixels, 4, 70000, 16, 0, 0);
    lapse_frame_image(pixels, 4, 4, 15, 0, 0);
    lapse_frame_image(pixels, 4096, 4096, 4 * 4096, 0, 0);
}

TEST(bad_sizes_are_refused) {
    record(IN_RECORDER, MANUAL, "gives_bad_images");
    expect("select count(*) from frame_images", "0");
    expect("select kind, sum(count) from warnings group by 1", "frame_image_refused,5");
}

TEST(a_file_whose_size_is_not_the_stated_one_or_too_large_is_not_handed_out) {
    trace_builder *builder = trace_builder_create(TRACE);
    lapse_id game = trace_builder_process(builder, "game", 1);
    const unsigned widths[][2] = {{8, 8}, {8, 16}, {2000, 2000}};
    for (unsigned i = 0; i < 3; i++) {
        lp_buffer file = {0};
        lp_encode_jpeg(&file, &(lp_pixels){pixels, widths[i][0], 8, false}, 10);
        ADD_EVENT(builder, FRAME_IMAGE, game, i, .number = i, .size = widths[i][1] << 16 | 8,
                  .text = {(const char *)file.bytes, file.size});
        lp_buffer_free(&file);
    }
    trace_builder_close(builder, true);
    expect("select frame, width, jpeg is null from frame_images", "0,8,0 | 1,,1 | 2,,1");
}

PROGRAM(floods_with_images) {
    make_zones(1);
    announce("ready");
    await_input();
    for (int frame = 0; frame < 500; frame++) {
        lapse_frame_image(pixels, 320, 180, 4 * 320, 0, 0);
        make_zones(100);
        LAPSE_FRAME();
    }
    announce("done");
}

TEST(under_pressure_images_are_dropped_and_counted_and_zones_do_not_wait) {
    start_recording(IN_RECORDER, MANUAL, "floods_with_images");
    process_await(&recorded, "ready");
    kill(recorded.pid, SIGSTOP);
    process_tell(&recorded, "\n");
    process_await(&recorded, "done");
    kill(recorded.pid, SIGCONT);
    assert_int_equal(process_wait(&recorded), 0);
    expect("select count(*) > 0, count(*) + (select count from warnings) from frame_images",
           "1,500");
    expect("select kind from warnings", "frame_images_dropped");
    expect("select count(*) from zones", "50001");
    assert_int_equal(reported("info " TRACE, "stalled_ns"), 0);
}
