// C++ callers, and the odd moments and places in which a program records.
#include <lapse/lockable.hpp>

#include <condition_variable>
#include <dlfcn.h>
#include <mutex>
#include <new>
#include <stdexcept>

#include "scenario.h"

extern "C" void in_library(void);

namespace {

struct whole_life {
    whole_life() { LAPSE_ZONE("before main"); }
    ~whole_life() { LAPSE_ZONE("static destructor"); }
} global;

struct thread_life {
    ~thread_life() { LAPSE_ZONE("thread_local destructor"); }
};

pthread_key_t key;

// It asks for every round of destructors that the C library will give it.
void key_destructor(void *rounds_left) {
    LAPSE_ZONE("key destructor");
    pthread_setspecific(key,
                        reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(rounds_left) - 1));
}

void live_and_die() {
    static thread_local thread_life life;
    (void)life;
    pthread_setspecific(key, reinterpret_cast<void *>(3));
}

bool tracks_memory;

} // namespace

void *operator new(size_t size) {
    void *address = malloc(size);
    if (!address)
        throw std::bad_alloc();
    if (tracks_memory)
        LAPSE_ALLOC_IN("new", address, size);
    return address;
}

__attribute__((noinline)) void operator delete(void *address) noexcept {
    if (tracks_memory)
        LAPSE_FREE_IN("new", address);
    free(address);
}

void operator delete(void *address, size_t) noexcept {
    operator delete(address);
}

PROGRAM(lifetimes) {
    pthread_key_create(&key, key_destructor);
    run_on_thread(live_and_die);
    run_on_thread(live_and_die);
    LAPSE_ZONE("main");
    in_library();
}

TEST(zones_before_main_in_destructors_and_in_libraries) {
    FOR_EACH_HOST(where) {
        record(where, "", "lifetimes");
        expect("select name, count(*), max(depth), count(distinct thread_id) from zones group by 1",
               "before main,1,0,1 | in_library,10,1,1 | key destructor,6,0,2 | library_ends,1,0,1 "
               "| library_starts,1,0,1 | main,1,0,1 | static destructor,1,0,1 | thread_local "
               "destructor,2,0,2");
        expect("select count(distinct thread_id) from zones", "3");
        expect_no_warnings();
    }
}

static void run_plug_in(const char *path, const char *function) {
    void *module = dlopen(path, RTLD_NOW);
    REQUIRE(module);
    reinterpret_cast<void (*)()>(dlsym(module, function))();
    REQUIRE(dlclose(module) == 0 && !dlopen(path, RTLD_NOW | RTLD_NOLOAD));
}

PROGRAM(plug_ins) {
    run_plug_in(FIRST_PLUG_IN, "plug_in_a");
    run_plug_in(SECOND_PLUG_IN, "plug_in_b");
    run_plug_in(FIRST_PLUG_IN, "plug_in_a");
}

TEST(unloaded_plug_ins_keep_their_names) {
    record(IN_PROGRAM, "", "plug_ins");
    expect("select name, count(*), count(distinct site_id) from zones where name like 'plug%' "
           "group by 1",
           "plug_in_a,20,1 | plug_in_b,10,1");
}

static LAPSE_LOCKABLE(std::timed_mutex, queue_lock, "queue");

PROGRAM(cpp) {
    try {
        LAPSE_ZONE("throws");
        pass(3);
        throw std::runtime_error("out");
    } catch (const std::runtime_error &) {
        pass(100);
    }
    LAPSE_ZONE_AS(phase, "first");
    LAPSE_NEXT(phase, "second");
    queue_lock.rename("jobs");
    std::lock_guard<lapse::lockable<std::timed_mutex>> hold(queue_lock);
    run_on_thread([] { REQUIRE(!queue_lock.try_lock()); });
    pass(7);
    tracks_memory = true;
    operator delete(operator new(24));
    tracks_memory = false;
}

TEST(exceptions_lockables_and_operator_new) {
    record(IN_RECORDER, MANUAL, "cpp");
    expect("select name, duration_ns from zones where name in ('throws', 'first', 'second') order "
           "by 2",
           "first,0 | throws,3 | second,7");
    expect("select name, hold_ns from lock_holds where hold_ns", "jobs,7");
    expect("select pool, size, freed_ns from allocations", "new,24,110");
    expect_no_warnings();
}
