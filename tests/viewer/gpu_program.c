/* For the manual clock: 60 frames of 16 ms. Each submits a pass that starts 2 ms later and takes
 * 10, and has an image, given a frame late, that is red up to frame 29 and then blue. */
#include <lapse/gpu.h>

#define MS 1000000

static void give_image(int frame) {
    static uint32_t pixels[180][320];
    for (int y = 0; y < 180; y++)
        for (int x = 0; x < 320; x++)
            pixels[y][x] = y > 170 && x < 5 * frame ? 0xffffff : frame < 30 ? 0x0000ff : 0xff0000;
    lapse_frame_image(pixels, 320, 180, sizeof *pixels, 1, 0);
    lapse_flush();
}

int main(void) {
    lapse_id queue = lapse_gpu_queue_define("graphics", 1, 64);
    lapse_gpu_calibrate(queue, (uint64_t)lapse_now(), lapse_now(), lapse_now());
    for (int frame = 0; frame < 60; frame++) {
        LAPSE_SITE(site, "shadows");
        LAPSE_BEGIN(draw, "draw");
        lapse_detail_advance_clock(MS);
        uint64_t submitted = (uint64_t)lapse_now();
        lapse_gpu_zone pass = lapse_gpu_submit(queue, &site, NULL, 0);
        lapse_detail_advance_clock(MS);
        LAPSE_END(draw);
        lapse_detail_advance_clock(14 * MS);
        lapse_gpu_began(pass, submitted + 2 * MS);
        lapse_gpu_ended(pass, submitted + 12 * MS);
        LAPSE_FRAME();
        give_image(frame);
    }
    return 0;
}
