// Any C++ lockable, reporting to Lapse. It has whichever of the standard members its Mutex has, so
// it works with lock_guard, unique_lock, shared_lock and condition_variable_any.
//
//     LAPSE_LOCKABLE(std::mutex, queue_lock, "queue");
//     std::lock_guard<lapse::lockable<std::mutex>> hold(queue_lock);
//     LAPSE_LOCK_MARK(&queue_lock);
#ifndef LAPSE_LOCKABLE_HPP
#define LAPSE_LOCKABLE_HPP

#include "lapse.h"

#include <atomic>

namespace lapse {

template <typename Mutex>
class lockable {
public:
    // The strings must last until the first use. A global one needs no dynamic initialisation,
    // unless its Mutex does.
    constexpr explicit lockable(const char *name = "lock", const char *file = "", uint32_t line = 0)
        : mutex_(), name_(name), file_(file), line_(line), kind_(0) {}
    lockable(const lockable &) = delete;
    lockable &operator=(const lockable &) = delete;

    void lock() {
        wait(LAPSE_LOCK_EXCLUSIVE);
        mutex_.lock();
        tried(LAPSE_LOCK_EXCLUSIVE, true);
    }
    bool try_lock() { return tried(LAPSE_LOCK_EXCLUSIVE, mutex_.try_lock()); }
    template <typename Duration>
    bool try_lock_for(const Duration &timeout) {
        wait(LAPSE_LOCK_EXCLUSIVE);
        return tried(LAPSE_LOCK_EXCLUSIVE, mutex_.try_lock_for(timeout));
    }
    template <typename Time>
    bool try_lock_until(const Time &deadline) {
        wait(LAPSE_LOCK_EXCLUSIVE);
        return tried(LAPSE_LOCK_EXCLUSIVE, mutex_.try_lock_until(deadline));
    }
    void unlock() {
        lapse_lock_release(kind(), this, LAPSE_LOCK_EXCLUSIVE);
        mutex_.unlock();
    }

    void lock_shared() {
        wait(LAPSE_LOCK_SHARED);
        mutex_.lock_shared();
        tried(LAPSE_LOCK_SHARED, true);
    }
    bool try_lock_shared() { return tried(LAPSE_LOCK_SHARED, mutex_.try_lock_shared()); }
    template <typename Duration>
    bool try_lock_shared_for(const Duration &timeout) {
        wait(LAPSE_LOCK_SHARED);
        return tried(LAPSE_LOCK_SHARED, mutex_.try_lock_shared_for(timeout));
    }
    template <typename Time>
    bool try_lock_shared_until(const Time &deadline) {
        wait(LAPSE_LOCK_SHARED);
        return tried(LAPSE_LOCK_SHARED, mutex_.try_lock_shared_until(deadline));
    }
    void unlock_shared() {
        lapse_lock_release(kind(), this, LAPSE_LOCK_SHARED);
        mutex_.unlock_shared();
    }

    // The name is copied. It shows once the lock is used again.
    void rename(const char *name) { kind_ = lapse_lock_define(name, file_, line_); }

private:
    lapse_id kind() {
        lapse_id known = kind_;
        if (!known)
            kind_ = known = lapse_lock_define(name_, file_, line_);
        return known;
    }
    void wait(unsigned mode) { lapse_lock_wait(kind(), this, mode); }
    bool tried(unsigned mode, bool got_it) {
        if (got_it)
            lapse_lock_obtain(kind(), this, mode);
        else
            lapse_lock_give_up(kind(), this, mode);
        return got_it;
    }

    Mutex mutex_;
    const char *name_;
    const char *file_;
    uint32_t line_;
    std::atomic<lapse_id> kind_;
};

} // namespace lapse

// Declares a variable or a member that knows the line of its declaration.
#define LAPSE_LOCKABLE(Mutex, variable, name) \
    ::lapse::lockable<Mutex> variable {       \
        name, __FILE__, LAPSE_DETAIL_LINE     \
    }

#endif
