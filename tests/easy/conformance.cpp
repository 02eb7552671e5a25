// Uses every macro and function of easy_profiler's interface. easy_test.cpp checks what it records,
// and builds_test.sh compiles it in every way that a program may.
#include <easy/arbitrary_value.h>
#include <easy/profiler.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

#ifdef USING_EASY_PROFILER
#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d\n", __LINE__), exit(1)))
#define PASS(ns) lapse_detail_advance_clock(ns)
#else
#define CHECK(condition) static_cast<void>(condition)
#define PASS(ns) static_cast<void>(ns)
#endif

int evaluations;

std::string counted_name() {
    evaluations++;
    return "temporary";
}

static void begin_elsewhere() {
    EASY_NONSCOPED_BLOCK("non-scoped", profiler::colors::Navy)
}

static void blocks() {
    EASY_FUNCTION(profiler::colors::Magenta);
    EASY_BLOCK("ended early", profiler::ON, profiler::colors::Red, 12, "ignored");
    PASS(10);
    EASY_END_BLOCK;
    begin_elsewhere();
    PASS(20);
    EASY_END_BLOCK
    for (int i = 0; i < 3; i++) {
        const char *parity = i % 2 ? "odd" : "even";
        static_cast<void>(parity);
        EASY_BLOCK(parity);
    }
    {
        char buffer[16] = "before";
        EASY_BLOCK(buffer);
        snprintf(buffer, sizeof buffer, "at the end");
    }
    { EASY_BLOCK(counted_name()); }
    { EASY_BLOCK(EASY_CONST_NAME(std::string("made static"))); }
    EASY_EVENT("tick", profiler::colors::Black);
    EASY_EVENT(counted_name());
}

static void statuses() {
    EASY_FUNCTION();
    {
        EASY_BLOCK("off", profiler::OFF);
        EASY_BLOCK("under off");
    }
    {
        EASY_BLOCK("off with descendants", profiler::OFF_RECURSIVE);
        EASY_BLOCK("suppressed");
        EASY_EVENT("suppressed");
        EASY_VALUE("suppressed", 1);
        EASY_BLOCK("forced", profiler::FORCE_ON);
        EASY_END_BLOCK;
        EASY_END_BLOCK;
        EASY_END_BLOCK;
        EASY_BLOCK("quiet", profiler::colors::Teal, profiler::ON_WITHOUT_CHILDREN);
        EASY_BLOCK("forced quiet", profiler::FORCE_ON_WITHOUT_CHILDREN);
        EASY_BLOCK("suppressed");
    }
}

struct sample {
    enum class mode : uint8_t {
        second = 2
    } mode_now = mode::second;
    float position[3] = {1.5f, 2.5f, 3};
    long long objects[2] = {-7, 8};
    std::string state = "running";
} data;

static void values() {
    EASY_VALUE("flag", true, profiler::colors::Gold);
    EASY_VALUE("mode", data.mode_now, EASY_GLOBAL_VIN);
    EASY_VALUE("position", data.position, EASY_UNIQUE_VIN);
    for (int i = 0; i < 2; i++) {
        EASY_VALUE("health", data.objects[i], profiler::ON, EASY_VIN(data.objects[i]));
    }
    EASY_ARRAY("front", data.position, 2);
    EASY_TEXT("state", data.state);
    EASY_TEXT("literal", "text");
    EASY_STRING("part", data.state.c_str(), 3);
}

static void functions() {
    using namespace profiler;
    const BaseBlockDescriptor *block = registerDescription(
        ON, "id", "by hand", "script.lua", 7, BlockType::Block, colors::color(1, 2, 3), true);
    CHECK(block == registerDescription(OFF, "id", "other", "", 0, BlockType::Event, 0));
    CHECK(block->line() == 7 && block->color() == 0xff010203 && block->status() == ON &&
          block->type() == BlockType::Block && block->id() > 0);
    Block scoped(block, "");
    beginBlock(scoped);
    beginNonScopedBlock(block, "named by hand");
    endBlock();
    timestamp_t begin = now();
    PASS(5000);
    storeBlock(block, "stored", begin, currentTime());
    CHECK(toNanoseconds(now() - begin) == 5000 && toMicroseconds(now() - begin) == 5);
    storeEvent(block);
    setValue(registerDescription(ON, "value id", "set by hand", "", 0, BlockType::Value,
                                 colors::Default),
             2.5, ValueId());
}

static void worker() {
    EASY_THREAD_SCOPE("Worker");
    EASY_THREAD("second name");
    CHECK(!profiler::this_thread::isMain() && profiler::main_thread::frameTime() == 5);
    EASY_BLOCK("work");
}

static void frame(int ns) {
    EASY_BLOCK("frame");
    PASS(ns);
}

static void settings() {
    EASY_EVENT_TRACING_SET_LOG("switches.log");
    EASY_SET_EVENT_TRACING_ENABLED(true);
    EASY_SET_LOW_PRIORITY_EVENT_TRACING(true);
    CHECK(profiler::isEventTracingEnabled() && profiler::isLowPriorityEventTracing() &&
          std::string(EASY_EVENT_TRACING_LOG) == "switches.log");
    EASY_SET_EVENT_TRACING_ENABLED(false);
    CHECK(profiler::version() == 0x02010000 && profiler::versionMajor() == 2 &&
          profiler::versionMinor() == 1 && profiler::versionPatch() == 0 &&
          *profiler::versionName() == 'v');
    CHECK(profiler::colors::modify_alpha8(profiler::colors::Default, 1) == 0x01ffecb3);
}

int main() {
    EASY_MAIN_THREAD;
    EASY_END_BLOCK;
    settings();
    CHECK(profiler::isMainThread() && !profiler::isEnabled() && !profiler::isListening());
    frame(9000);
    frame(3000);
    CHECK(profiler::this_thread::frameTime() == 3 &&
          profiler::this_thread_frameTimeLocalAvg(profiler::TICKS) == 6000);
    CHECK(profiler::main_thread::frameTimeLocalMax() == 9 &&
          profiler::main_thread_frameTimeLocalMax() == 0);

    EASY_PROFILER_ENABLE;
    blocks();
    statuses();
    values();
    functions();
    std::thread(worker).join();
    EASY_STOP_CAPTURE;
    frame(1);
    EASY_START_CAPTURE;
    EASY_BLOCK("open at the dump");
    frame(100);
    printf("%u", profiler::dumpBlocksToFile("first.prof"));
    CHECK(!profiler::isCapturing());

    profiler::startCapture();
    frame(200);
    EASY_PROFILER_DISABLE;
    printf(" %u %d", profiler::dumpBlocksToFile("second.prof"), evaluations);
    return 0;
}
