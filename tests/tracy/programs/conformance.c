/* Uses every macro of TracyC.h, and the C ABI. What it must record is in conformance_c.txt. With
 * ONLY_TRACY_0_13 it compiles against that version's own headers, and leaves out what is marked
 * "later" there. */
#include <tracy/TracyC.h>

#include <stdio.h>
#include <stdlib.h>

#ifdef TRACY_ENABLE
#define ENABLED 1
#else
#define ENABLED 0
#endif

#define CHECK(condition) ((condition) ? (void)0 : (printf("failed: %s\n", #condition), exit(1)))
#define SIZED(text) text, sizeof(text) - 1

static void zones(void) {
    TracyCZone(a, 1);
    TracyCZoneN(b, "TracyCZoneN", 1);
    TracyCZoneC(c, 1, 1);
    TracyCZoneNC(d, "TracyCZoneNC", 2, 1);
    TracyCZoneN(inactive, "inactive", 0);
    TracyCZoneS(e, 4, 1);
    TracyCZoneNS(f, "TracyCZoneNS", 4, 1);
    TracyCZoneCS(g, 3, 4, 1);
    TracyCZoneNCS(h, "TracyCZoneNCS", 4, 4, 1);
    TracyCZoneText(h, "one, cut here", 3);
    TracyCZoneValue(h, 255);
    TracyCZoneName(h, "counts its NUL", sizeof "counts its NUL");
    TracyCZoneColor(h, 5);
    TracyCZoneEnd(h);
    TracyCZoneEnd(g);
    TracyCZoneEnd(f);
    TracyCZoneEnd(e);
    TracyCZoneText(inactive, "lost", 4);
    TracyCZoneEnd(inactive);
    TracyCZoneEnd(d);
    TracyCZoneEnd(c);
    TracyCZoneEnd(b);
    TracyCZoneEnd(a) /* needs no semicolon */
}

static void frames_plots_and_messages(void) {
    static const char pixels[4 * 4 * 4] = {0};
    (void)pixels;
    TracyCFrameMark;
    TracyCFrameMarkNamed("TracyCFrameMarkNamed");
    TracyCFrameMarkStart("TracyCFrameMarkStart");
    TracyCFrameMarkEnd("TracyCFrameMarkStart");
    TracyCFrameImage(pixels, 4, 4, 0, 0);

    TracyCPlotConfig("power", TracyPlotFormatWatt, 1, 1, 6);
    TracyCPlot("power", 0.25);
    TracyCPlotF("power", 0.5f);
    TracyCPlotI("power", -3);

    TracyCMessage("TracyCMessage, cut here", 13);
    TracyCMessageL("TracyCMessageL");
    TracyCMessageC("TracyCMessageC", 14, 1);
    TracyCMessageLC("TracyCMessageLC", 2);
    TracyCMessageS("TracyCMessageS", 14, 4);
    TracyCMessageLS("TracyCMessageLS", 4);
    TracyCMessageCS("TracyCMessageCS", 15, 3, 4);
    TracyCMessageLCS("TracyCMessageLCS", 4, 4);
    TracyCAppInfo("TracyCAppInfo", 13);
}

/* Each block has a size of its own. */
static void memory(void) {
    char *block = calloc(1, 16);
    TracyCAlloc(block, 1);
    TracyCFree(block);
    TracyCAllocN(block, 2, "pool");
    TracyCFreeN(block, "pool");
    TracyCAllocS(block, 3, 4);
    TracyCFreeS(block, 4);
    TracyCAllocNS(block, 4, 4, "pool");
    TracyCFreeNS(block, 4, "pool");
    TracyCSecureAlloc(block, 5);
    TracyCSecureFree(block);
    TracyCSecureAllocN(block, 6, "pool");
    TracyCSecureFreeN(block, "pool");
    TracyCSecureAllocS(block, 7, 4);
    TracyCSecureFreeS(block, 4);
    TracyCSecureAllocNS(block, 8, 4, "pool");
    TracyCSecureFreeNS(block, 4, "pool");
    TracyCAllocN(block, 9, "arena");
    TracyCMemoryDiscard("arena");
    TracyCAllocN(block, 10, "arena");
    TracyCMemoryDiscardS("arena", 4);
    TracyCAllocN(block, 11, "arena");
    TracyCSecureMemoryDiscard("arena");
    TracyCAllocN(block, 12, "arena");
    TracyCSecureMemoryDiscardS("arena", 4);
    free(block);
}

static void locks(void) {
    TracyCLockCtx lock = NULL;
    TracyCLockAnnounce(lock);
    TracyCLockBeforeLock(lock);
    TracyCLockAfterLock(lock);
    TracyCLockMark(lock);
    TracyCLockAfterUnlock(lock);
    TracyCLockCustomName(lock, "TracyCLockCustomName", 20);
    TracyCLockAfterTryLock(lock, 0);
    TracyCLockAfterTryLock(lock, 1);
    TracyCLockAfterUnlock(lock);
    TracyCLockTerminate(lock);
    (void)lock;
}

static void fibers(void) {
    TracyCFiberEnter("fiber");
    TracyCZoneN(zone, "TracyCFiberEnter", 1);
    TracyCZoneEnd(zone);
    TracyCFiberLeave;
}

#ifdef TRACY_ENABLE

static void abi(void) {
    static const struct ___tracy_source_location_data location = {"by id alone", "function", "file",
                                                                  1, 0};
    TracyCZoneCtx zone = {0, 0};
    CHECK(sizeof zone == 8);
    ___tracy_emit_zone_end(zone);
    zone.id = ___tracy_emit_zone_begin(&location, 1).id;
    ___tracy_emit_zone_end(zone);

    uint64_t handle = ___tracy_alloc_srcloc(2, SIZED("file"), "alloc_srcloc, cut here", 12, 7);
    ___tracy_emit_zone_end(___tracy_emit_zone_begin_alloc(handle, 1));
    handle = ___tracy_alloc_srcloc_name(3, SIZED("file"), SIZED("function"),
                                        SIZED("alloc_srcloc_name"), 0);
    ___tracy_emit_zone_end(___tracy_emit_zone_begin_alloc_callstack(handle, 4, 1));

    ___tracy_emit_memory_alloc(&location, 20, 1);
    ___tracy_emit_memory_free(&location, 1);
    ___tracy_emit_memory_alloc_callstack(&location, 21, 4, 1);
    ___tracy_emit_memory_free_callstack(&location, 4, 1);
    ___tracy_emit_memory_alloc_named(&location, 22, 1, "pool");
    ___tracy_emit_memory_free_named(&location, 1, "pool");
    ___tracy_emit_memory_alloc_callstack_named(&location, 23, 4, 1, "pool");
    ___tracy_emit_memory_free_callstack_named(&location, 4, 1, "pool");

    ___tracy_emit_gpu_new_context((struct ___tracy_gpu_new_context_data){0, 1.0f, 0, 0, 2});
    ___tracy_emit_gpu_context_name_serial((struct ___tracy_gpu_context_name_data){0, "queue", 5});
    ___tracy_emit_gpu_zone_begin((struct ___tracy_gpu_zone_begin_data){(uintptr_t)&location, 0, 0});
    ___tracy_emit_gpu_zone_end_serial((struct ___tracy_gpu_zone_end_data){1, 0});
    ___tracy_emit_gpu_time((struct ___tracy_gpu_time_data){10, 0, 0});
    ___tracy_emit_gpu_time((struct ___tracy_gpu_time_data){20, 1, 0});
}

#endif

#ifndef ONLY_TRACY_0_13

static void later_locks(void) {
    TracyCSharedLockCtx lock = NULL;
    TracyCSharedLockAnnounce(lock);
    TracyCSharedLockCustomName(lock, "later lock", 10);
    TracyCSharedLockBeforeLock(lock);
    TracyCSharedLockAfterLock(lock);
    TracyCSharedLockAfterUnlock(lock);
    TracyCSharedLockAfterTryLock(lock, 0);
    TracyCSharedLockBeforeSharedLock(lock);
    TracyCSharedLockAfterSharedLock(lock);
    TracyCSharedLockMark(lock);
    TracyCSharedLockAfterSharedUnlock(lock);
    TracyCSharedLockAfterTrySharedLock(lock, 0);
    TracyCSharedLockTerminate(lock);
    (void)lock;
}

static void later_versions(void) {
    TracyCZoneN(zone, "later zone", 1);
    TracyCZoneTextF(zone, "%d", 2);
    TracyCZoneNameF(zone, "no arguments");
    TracyCZoneEnd(zone);
#ifdef TRACY_ENABLE
    ___tracy_emit_logString(TracyMessageSeverityWarning, 5, 0, 11, "later sized, cut here");
    ___tracy_emit_logStringL(TracyMessageSeverityFatal, 0, 0, "later literal");
    CHECK(___tracy_get_time() > 0);
    ___tracy_emit_memory_alloc(&zone, 30);
    ___tracy_emit_memory_free(&zone);
    ___tracy_emit_memory_alloc_callstack(&zone, 31, 4);
    ___tracy_emit_memory_free_callstack(&zone, 4);
    ___tracy_emit_memory_alloc_named(&zone, 32, "later pool");
    ___tracy_emit_memory_free_named(&zone, "later pool");
    ___tracy_emit_memory_alloc_callstack_named(&zone, 33, 4, "later pool");
    ___tracy_emit_memory_free_callstack_named(&zone, 4, "later pool");
    ___tracy_emit_memory_alloc_named(&zone, 34, "later pool");
    ___tracy_emit_memory_discard("later pool");
    ___tracy_emit_memory_alloc_named(&zone, 35, "later pool");
    ___tracy_emit_memory_discard_callstack("later pool", 4);
#endif
}

static void later_additions(void) {
    TracyCSuspend;
    TracyCMessageL("suspended");
    TracyCResume;
    TracyCZoneIfSlowerN(slow, "later TracyCZoneIfSlowerN", 0, 1);
    TracyCZoneEnd(slow);
    TracyCZoneIfSlower(fast, INT64_C(3600000000000), 1);
    TracyCZoneEnd(fast);
    TracyCZoneDiscardableN(kept, "later TracyCZoneDiscardableN", 1);
    TracyCZoneEnd(kept);
    TracyCZoneDiscardable(dropped, 1);
    TracyCZoneDiscard(dropped);
    TracyCZoneEnd(dropped);
}

#endif

int main(void) {
    TracyCSetThreadName("main");
    CHECK(TracyCIsConnected == ENABLED && TracyCIsStarted == ENABLED);
    TracyCBeginSamplingProfiling();
    TracyCEndSamplingProfiling();
    zones();
    frames_plots_and_messages();
    memory();
    locks();
    fibers();
#ifdef TRACY_ENABLE
    abi();
#endif
#ifndef ONLY_TRACY_0_13
    later_locks();
    later_versions();
    later_additions();
#endif
    return 0;
}
