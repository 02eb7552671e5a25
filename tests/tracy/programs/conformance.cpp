// Uses every macro of Tracy.hpp, and the C++ names that programs use directly. What it must record
// is in conformance_cpp.txt. With ONLY_TRACY_0_13 it compiles against that version's own headers.
#include <tracy/Tracy.hpp>

#include <client/TracyLock.hpp>
#include <client/TracyProfiler.hpp>
#include <client/TracyScoped.hpp>
#include <common/TracyColor.hpp>
#include <common/TracySystem.hpp>
#ifndef ONLY_TRACY_0_13 // which does not install it
#include <common/TracyVersion.hpp>
#endif

#include <mutex>
#include <new>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <thread>

#ifdef TRACY_ENABLE
static const bool enabled = true;
#else
static const bool enabled = false;
#endif

#define CHECK(condition) ((condition) ? (void)0 : (printf("failed: %s\n", #condition), exit(1)))
#define SIZED(text) text, sizeof(text) - 1

static void scoped_zones() {
    ZoneScoped;
    { ZoneScopedN("ZoneScopedN"); }
    { ZoneScopedC(1); }
    { ZoneScopedNC("ZoneScopedNC", tracy::Color::RebeccaPurple); }
    { ZoneScopedS(4); }
    { ZoneScopedNS("ZoneScopedNS", 4); }
    { ZoneScopedCS(2, 4); }
    { ZoneScopedNCS("ZoneScopedNCS", 3, 4); }
    { ZoneScopedN("no semicolon") }
}

static void named_zones() {
    ZoneNamed(a, true);
    ZoneNamedN(b, "ZoneNamedN", true);
    ZoneNamedC(c, 1, true);
    ZoneNamedNC(d, "ZoneNamedNC", 2, true);
    ZoneNamedN(inactive, "inactive", false);
    CHECK(!ZoneIsActiveV(inactive) && ZoneIsActiveV(d) == enabled);
    ZoneTextV(inactive, "lost", 4);
    ZoneNamedS(e, 4, true);
    ZoneNamedNS(f, "ZoneNamedNS", 4, true);
    ZoneNamedCS(g, 3, 4, true);
    ZoneNamedNCS(h, "ZoneNamedNCS", 4, 4, true);
}

static void transient_zones() {
    char name[32];
    ZoneTransient(a, true);
    ZoneTransientN(b, strcpy(name, "ZoneTransientN"), true);
    ZoneTransientNC(c, strcpy(name, "ZoneTransientNC"), 5, true);
    ZoneTransientN(inactive, "inactive", false);
    ZoneTransientS(d, 4, true);
    ZoneTransientNS(e, strcpy(name, "ZoneTransientNS"), 4, true);
    strcpy(name, "overwritten");
}

static void notes() {
    {
        ZoneScopedN("notes");
        CHECK(ZoneIsActive == enabled);
        ZoneText("one, cut here", 3);
        ZoneTextF("%d", 2);
        ZoneValue(255);
        ZoneValue(UINT64_MAX);
        ZoneColor(6);
        ZoneName("counts its NUL", sizeof "counts its NUL");
    }
    for (unsigned i = 0; i < 6; i++) {
        ZoneScopedN("relabelled");
        ZoneNameF("ZoneNameF %u", i % 2);
        ZoneTextF("%u", i / 4);
        ZoneValue(i % 3);
    }
    ZoneNamedN(outer, "notes V", true);
    ZoneTextV(outer, "one", 3);
    ZoneTextVF(outer, "no arguments");
    ZoneValueV(outer, 0);
    ZoneColorV(outer, 7);
    ZoneNameV(outer, "ZoneNameV", 9);
    ZoneNamedN(inner, "notes VF", true);
    ZoneNameVF(inner, "ZoneName%s", "VF");
}

static void frames_and_plots() {
    FrameMark;
    FrameMark;
    FrameMarkNamed("FrameMarkNamed");
    FrameMarkStart("FrameMarkStart");
    FrameMarkEnd("FrameMarkStart");
    static const char pixels[4 * 4 * 4] = {0};
    (void)pixels;
    FrameImage(pixels, 4, 4, 0, false);

    TracyPlotConfig("bytes", tracy::PlotFormatType::Memory, true, false, 8);
    TracyPlotConfig("share", tracy::PlotFormatType::Percentage, false, true, 0);
    TracyPlot("bytes", INT64_C(9007199254740993));
    TracyPlot("share", 0.5f);
    TracyPlot("share", 0.25);
}

static void messages() {
    TracyMessage("TracyMessage, cut here", 12);
    TracyMessageL("TracyMessageL");
    TracyMessageC("TracyMessageC", 13, 1);
    TracyMessageLC("TracyMessageLC", 2);
    TracyMessageS("TracyMessageS", 13, 4);
    TracyMessageLS("TracyMessageLS", 4);
    TracyMessageCS("TracyMessageCS", 14, 3, 4);
    TracyMessageLCS("TracyMessageLCS", 4, 4);
    TracyAppInfo("TracyAppInfo", 12);
    TracySetProgramName("TracySetProgramName");
}

// Each block has a size of its own.
static void memory() {
    char *block = static_cast<char *>(malloc(16));
    TracyAlloc(block, 1);
    TracyFree(block);
    TracyAllocN(block, 2, "pool");
    TracyFreeN(block, "pool");
    TracyAllocS(block, 3, 4);
    TracyFreeS(block, 4);
    TracyAllocNS(block, 4, 4, "pool");
    TracyFreeNS(block, 4, "pool");
    TracySecureAlloc(block, 5);
    TracySecureFree(block);
    TracySecureAllocN(block, 6, "pool");
    TracySecureFreeN(block, "pool");
    TracySecureAllocS(block, 7, 4);
    TracySecureFreeS(block, 4);
    TracySecureAllocNS(block, 8, 4, "pool");
    TracySecureFreeNS(block, 4, "pool");
    TracyAllocN(block, 9, "arena");
    TracyMemoryDiscard("arena");
    TracyAllocN(block, 10, "arena");
    TracyMemoryDiscardS("arena", 4);
    TracyAllocN(block, 11, "arena");
    TracySecureMemoryDiscard("arena");
    TracyAllocN(block, 12, "arena");
    TracySecureMemoryDiscardS("arena", 4);
    free(block);
}

// C++11 has no shared mutex.
struct ReadWrite {
    void lock() { pthread_rwlock_wrlock(&native); }
    bool try_lock() { return pthread_rwlock_trywrlock(&native) == 0; }
    void unlock() { pthread_rwlock_unlock(&native); }
    void lock_shared() { pthread_rwlock_rdlock(&native); }
    bool try_lock_shared() { return pthread_rwlock_tryrdlock(&native) == 0; }
    void unlock_shared() { pthread_rwlock_unlock(&native); }
    pthread_rwlock_t native = PTHREAD_RWLOCK_INITIALIZER;
};

static TracyLockable(std::mutex, global);

struct Guarded {
    mutable TracyLockableN(std::recursive_mutex, member, "TracyLockableN");
    TracySharedLockable(ReadWrite, table);
    TracySharedLockableN(ReadWrite, renamed, "old name");
};

static void locks() {
    {
        std::unique_lock<LockableBase(std::mutex)> hold(global);
        LockMark(global);
        std::thread([] { CHECK(!global.try_lock()); }).join();
    }
    Guarded guarded;
    std::lock_guard<LockableBase(std::recursive_mutex)> hold(guarded.member);
    CHECK(guarded.member.try_lock());
    guarded.member.unlock();

    SharedLockableBase(ReadWrite) &table = guarded.table;
    table.lock_shared();
    table.unlock_shared();
    CHECK(table.try_lock_shared());
    table.unlock_shared();
    LockableName(guarded.renamed, "LockableName", 12);
    guarded.renamed.lock();
    guarded.renamed.unlock();
}

static void threads_and_fibers() {
    tracy::SetThreadNameWithHint("a name of more than 15 bytes", 3);
    const char *name = tracy::GetThreadName(tracy::GetThreadHandle());
    CHECK(strcmp(name, enabled ? "a name of more than 15 bytes" : "a name of more ") == 0);
    ZoneScopedN("on a thread");
    TracyFiberEnter("fiber");
    { ZoneScopedN("TracyFiberEnter"); }
    TracyFiberEnterHint("grouped fiber", 2);
    { ZoneScopedN("TracyFiberEnterHint"); }
    TracyFiberLeave;
}

static void profiler() {
    TracyParameterRegister([](void *, uint32_t, int32_t) {}, nullptr);
    TracyParameterSetup(0, "switch", true, 1);
    TracySourceCallbackRegister([](void *, const char *, size_t &) -> char * { return nullptr; },
                                nullptr);
    CHECK(TracyIsConnected == enabled && TracyIsStarted == enabled);
    TracyNoop;
}

#ifdef TRACY_ENABLE

// A program's private copy of ZoneScopedN.
#define OWN_ZONE(name)                                                                      \
    static constexpr tracy::SourceLocationData TracyConcat(location, TracyLine){            \
        name, TracyFunction, TracyFile, TracyLine, 0};                                      \
    SuppressVarShadowWarning(tracy::ScopedZone TracyConcatIndirect(___tracy_, scoped_zone)( \
        &TracyConcat(location, TracyLine), TRACY_CALLSTACK, true))

static void direct_zones() {
    OWN_ZONE("own macro");
    ZoneText("text", 4);

    // The location, its name and the zone all come back at the same addresses.
    char name[16];
    tracy::SourceLocationData location = {name, "function", "file", 1, 0};
    alignas(tracy::ScopedZone) char room[sizeof(tracy::ScopedZone)];
    for (int i = 0; i < 3; i++) {
        snprintf(name, sizeof name, "reused %d", i % 2);
        (new (room) tracy::ScopedZone(&location))->~ScopedZone();
    }
    { tracy::ScopedZone zone(&location, 4u, false); }
    { tracy::ScopedZone zone(2, SIZED("file"), SIZED("function"), SIZED("with a colour"), 9u); }
    { tracy::ScopedZone zone(3, SIZED("file"), SIZED("function"), SIZED("with a depth"), 9, true); }
}

static void direct_calls() {
    using tracy::Profiler;
    int64_t before = Profiler::GetTime();
    Profiler::SendFrameMark("SendFrameMark");
    Profiler::ConfigurePlot("PlotData", tracy::PlotFormatType::Number, false, false, 0);
    Profiler::PlotData("PlotData", 1.5);
    Profiler::Message("Message", 0);
    Profiler::Message(SIZED("Message, sized"), 0);
    Profiler::MessageColor("MessageColor", 5, 0);
    Profiler::MessageColor(SIZED("MessageColor, sized"), 6, 0);
    void *block = tracy::tracy_realloc(tracy::tracy_malloc_fast(1), 2);
    memset(block, 0, 2);
    Profiler::MemAlloc(block, 18, false);
    Profiler::MemFree(block, false);
    Profiler::MemAllocCallstack(block, 20, 4, false);
    Profiler::MemFreeCallstack(block, 4, false);
    Profiler::MemAllocNamed(block, 21, true, "pool");
    Profiler::MemFreeNamed(block, true, "pool");
    Profiler::MemAllocCallstackNamed(block, 22, 4, true, "pool");
    Profiler::MemFreeCallstackNamed(block, 4, true, "pool");
    tracy::tracy_free_fast(block);
    CHECK(Profiler::GetTime() >= before && tracy::ProfilerAvailable());

    static constexpr tracy::SourceLocationData plain_at{nullptr, "LockableCtx", "file", 1, 0};
    tracy::LockableCtx plain(&plain_at);
    if (plain.BeforeLock())
        plain.AfterLock();
    plain.AfterUnlock();
    static constexpr tracy::SourceLocationData shared_at{nullptr, "SharedLockableCtx", "file", 2,
                                                         0};
    tracy::SharedLockableCtx shared(&shared_at);
    if (shared.BeforeLockShared())
        shared.AfterLockShared();
    shared.AfterUnlockShared();
    shared.AfterTryLockShared(false);
    shared.AfterTryLock(true);
    shared.AfterUnlock();
}

#endif

#ifndef ONLY_TRACY_0_13

static void other_versions() {
    CHECK(tracy::Version::Major == 0 && tracy::Version::Minor == 14);
    TracyLogString(tracy::MessageSeverity::Error, 7, 0, "TracyLogString");
    TracyLogString(tracy::MessageSeverity::Trace, 0, 4, 5, "sized, cut here");
    TracyParameterSetup(1, "button", TracyParamTypeTrigger, 0);

    TracySectionSetup(1, "Level %s", "loads");
    uint32_t first = TracySectionEnter("section %d", 1);
    uint32_t second = TracySectionEnterCategory(1, "overlapping");
    CHECK((first && second && first != second) == enabled);
    TracySectionLeave(first);
    std::thread([=] { TracySectionLeave(second); }).join();
    TracySectionLeave(0);

#ifdef TRACY_ENABLE
    static constexpr tracy::SourceLocationData location{"0.11", "function", "file", 1, 0};
    { tracy::ScopedZone zone(&location, true); }
    { tracy::ScopedZone zone(&location, false); }
    { tracy::ScopedZone zone(4, SIZED("file"), SIZED("function"), SIZED("0.11 sized")); }
    { tracy::ScopedZone zone(5, SIZED("file"), SIZED("function"), SIZED("inactive"), false); }
    { tracy::ScopedZone zone(6, SIZED("file"), SIZED("function"), SIZED("inactive"), 9u, false); }
    CHECK(!tracy::BeginSamplingProfiling());
    tracy::EndSamplingProfiling();
#endif
}

#define HOUR_NS INT64_C(3600000000000)

static void additions() {
    TracySuspend;
    { ZoneScopedN("suspended"); }
    TracyResume;
    TracySuspend();
    { ZoneScopedN("suspended"); }
    TracyResume();
    { ZoneScopedIfSlowerN("ZoneScopedIfSlowerN", 0); }
    { ZoneNamedIfSlowerN(zone, "ZoneNamedIfSlowerN", 0, true); }
    { ZoneScopedIfSlower(HOUR_NS); }
    { ZoneNamedIfSlower(zone, HOUR_NS, true); }
    { ZoneScopedDiscardableN("ZoneScopedDiscardableN"); }
    { ZoneNamedDiscardableN(zone, "ZoneNamedDiscardableN", true); }
    {
        ZoneScopedDiscardable;
        { ZoneScopedN("child of a discarded zone"); }
        ZoneDiscard;
    }
    ZoneNamedDiscardable(zone, true);
    ZoneDiscardV(zone);
}

#endif

int main() {
    tracy::SetThreadName("main");
    scoped_zones();
    named_zones();
    transient_zones();
    notes();
    frames_and_plots();
    messages();
    memory();
    locks();
    std::thread(threads_and_fibers).join();
    profiler();
#ifdef TRACY_ENABLE
    direct_zones();
    direct_calls();
#endif
#ifndef ONLY_TRACY_0_13
    other_versions();
    additions();
#endif
    return 0;
}
