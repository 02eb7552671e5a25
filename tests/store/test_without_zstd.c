/* Linked with the format as one C++11 unit that has no zstd, in place of the library. */
#include "checks.h"
#include "files.h"

TEST(blocks_are_raw_and_read_back) {
    model truth = write_model("raw.lapse", (model_plan){1, 20000, 300, 2000, 5});
    lp_buffer file = read_bytes("raw.lapse");
    for (found_block at = {0}; next_block(&file, &at);)
        assert_int_equal(at.header.codec, LP_CODEC_RAW);
    lapse_trace *trace = open_store("raw.lapse", LP_OPEN_LAZILY);
    check_against_model(trace, &truth, 8);
    lapse_trace_close(trace);
    lp_buffer_free(&file);
    free_model(&truth);
}

TEST(a_compressed_trace_is_refused_with_the_reason) {
    model truth = write_model("packed.lapse", (model_plan){2, 100, 3, 2000, 5});
    lp_buffer file = read_bytes("packed.lapse");
    for (found_block at = {0}; next_block(&file, &at);) {
        at.header.codec = at.header.type == LP_TYPE_ZONES ? LP_CODEC_ZSTD : LP_CODEC_RAW;
        lp_block_write_header(file.bytes + at.offset, &at.header);
    }
    write_bytes("packed.lapse", file.bytes, file.size);
    assert_contains(refusal_of("packed.lapse").text, "this Lapse was built without it");
    lp_buffer_free(&file);
    free_model(&truth);
}
