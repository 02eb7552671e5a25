/* The headers for Direct3D, under Wine. The programs are programs/direct3d*. */
#include "gpu/devices.h"

TEST(direct3d_11_agrees_with_its_queries) {
    record(IN_PROGRAM, "", "direct3d_11");
    expect(DEPTHS, "frame,0,20 | measured,1,20");
    expect(AGREEMENT, "20,20,20");
    expect_no_warnings();
}

TEST(direct3d_12_agrees_with_its_queries_in_lists_that_are_recorded_once) {
    record(IN_PROGRAM, "", "direct3d_12");
    expect(DEPTHS, "frame,0,20 | measured,1,20");
    expect(AGREEMENT, "20,20,20");
    expect(WARNINGS, "gpu_no_timestamps,1");
}

TEST(tracys_macros_record) {
    record(IN_PROGRAM, "", "tracy_11");
    expect(DEPTHS, "located,0,1 | " TEN_ZONES);
    expect(QUEUES, "named");
    expect_no_warnings();
    record(IN_PROGRAM, "", "tracy_12");
    expect(DEPTHS, "located,0,1 | " TEN_ZONES);
    expect(QUEUES, "named");
    expect(WARNINGS, "gpu_zones_lost,1");
}
