/* Automatic zones for the real Tracy, which has none, so that the real program can run with it.
 *
 * They do as little as they can: every function gets the same source location, and nothing is
 * repaired after longjmp. The program prints the seconds from Tracy's connection to its own end,
 * and does not wait for what Tracy has yet to send. */
#include "measuring.h"

#include <cstdio>
#include <new>
#include <tracy/Tracy.hpp>
#include <unistd.h>

namespace {

constexpr unsigned max_depth = 4096;
constexpr tracy::SourceLocationData location = {nullptr, "function", __FILE__, __LINE__, 0};

struct open_zone {
    alignas(tracy::ScopedZone) char bytes[sizeof(tracy::ScopedZone)];
};

thread_local open_zone open_zones[max_depth];
thread_local unsigned depth;

struct stopwatch {
    int64_t start;

    stopwatch() noexcept {
        while (!TracyIsConnected)
            usleep(1000);
        start = now_ns();
    }
    stopwatch(const stopwatch &) = delete;
    stopwatch &operator=(const stopwatch &) = delete;

    /* Past the program's own words, which are still in stdout's buffer. */
    ~stopwatch() {
        dprintf(STDOUT_FILENO, "%f\n", static_cast<double>(now_ns() - start) / 1e9);
        _exit(0);
    }
};

const stopwatch whole_run;

} // namespace

extern "C" void __cyg_profile_func_enter(void *, void *) {
    new (&open_zones[depth++ % max_depth]) tracy::ScopedZone(&location);
}

extern "C" void __cyg_profile_func_exit(void *, void *) {
    reinterpret_cast<tracy::ScopedZone *>(&open_zones[--depth % max_depth])->~ScopedZone();
}
