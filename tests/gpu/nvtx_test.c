/* NVTX under `lapse record --gpu`, through NVIDIA's own headers. */
#include "client/scenario.h"

#ifdef HAS_NVTX
#include <nvtx3/nvToolsExt.h>

PROGRAM(has_ranges) {
    nvtxNameOsThreadA((uint32_t)gettid(), "solver");
    nvtxDomainHandle_t domain = nvtxDomainCreateA("blas");
    nvtxEventAttributes_t event = {NVTX_VERSION,
                                   NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .colorType = NVTX_COLOR_ARGB,
                                   .color = 0xff102030,
                                   .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                   .message.registered = nvtxDomainRegisterStringA(domain, "gemm")};
    REQUIRE(nvtxRangePushA("step") == 0);
    nvtxRangeId_t copy = nvtxRangeStartA("copy");
    pass(100);
    REQUIRE(nvtxRangePushW(L"\u00e9\u4e16\U0001f600") == 1);
    REQUIRE(nvtxDomainRangePushEx(domain, &event) == 0);
    pass(20);
    nvtxMarkA("halfway");
    REQUIRE(nvtxDomainRangePop(domain) == 0 && nvtxRangePop() == 1 && nvtxRangePop() == 0);
    REQUIRE(nvtxRangePop() < 0);
    pass(3);
    nvtxRangeEnd(copy);
}
#endif

TEST(ranges_are_zones_and_marks_are_instants) {
#ifndef HAS_NVTX
    skip();
#endif
    record(IN_RECORDER, MANUAL " LAPSE_GPU=1", "has_ranges");
    expect("select name, function, thread, depth, duration_ns, color from zones order by 1",
           "copy,NVTX,,0,123, | gemm,blas,solver,2,20,1056816 | step,NVTX,solver,0,120, | "
           "\u00e9\u4e16\U0001f600,NVTX,solver,1,20,");
    expect("select name, zone from instants", "halfway,gemm");
    expect_no_warnings();
}
