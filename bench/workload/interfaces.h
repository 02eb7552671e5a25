/* What the workload says to a profiler, in the words of the one that it is built for: Tracy's
 * macros with TRACY_ENABLE, else Lapse's, which without LAPSE_ENABLE are nothing. */
#ifndef BENCH_INTERFACES_H
#define BENCH_INTERFACES_H

#ifdef TRACY_ENABLE

#include <mutex>
#include <tracy/Tracy.hpp>

#define ZONE(name) ZoneScopedN(name)
#define ZONE_WITH_TEXT(name, text, size) \
    ZoneScopedN(name);                   \
    ZoneText(text, size)
#define ZONE_WITH_STACK(name, depth) ZoneScopedNS(name, depth)
#define PLOT(name, value) TracyPlot(name, value)
#define MESSAGE(text, size) TracyMessage(text, size)
#define ALLOCATE(address, size) TracyAlloc(address, size)
#define RELEASE(address) TracyFree(address)
#define DEFINE_LOCK(variable) static TracyLockable(std::mutex, variable)
#define LOCK(variable) (variable).lock()
#define UNLOCK(variable) (variable).unlock()
#define IS_READY() TracyIsConnected

#else

#include <lapse/lapse.h>
#include <lapse/pthread.h>

#define ZONE(name) LAPSE_ZONE(name)
#define ZONE_WITH_TEXT(name, text, size) \
    LAPSE_ZONE_AS(zone, name);           \
    lapse_zone_text(zone, text, size)
#define ZONE_WITH_STACK(name, depth) LAPSE_ZONE_STACK(name, depth)
#define PLOT(name, value) LAPSE_PLOT(name, value)
#define MESSAGE(text, size) lapse_message(LAPSE_INFO, 0, text, size)
#define ALLOCATE(address, size) LAPSE_ALLOC(address, size)
#define RELEASE(address) LAPSE_FREE(address)
#define DEFINE_LOCK(variable) static lapse_mutex variable = LAPSE_MUTEX_INITIALIZER(#variable)
#define LOCK(variable) lapse_mutex_lock(&(variable))
#define UNLOCK(variable) lapse_mutex_unlock(&(variable))
#define IS_READY() 1

#endif

#endif
