// A std::condition_variable_any that reports to Lapse who waits, and who notifies them. It takes
// any lock, such as a unique_lock of a lapse::lockable or of a plain std::mutex.
//
//     LAPSE_CONDITION_VARIABLE(queue_filled, "queue filled");
//     queue_filled.wait(hold, [] { return !queue.empty(); });
#ifndef LAPSE_CONDITION_VARIABLE_HPP
#define LAPSE_CONDITION_VARIABLE_HPP

#include "lapse.h"

#include <chrono>
#include <condition_variable>
#include <utility>

namespace lapse {

class condition_variable {
public:
    // The strings are copied.
    explicit condition_variable(const char *name = "condition", const char *file = "",
                                uint32_t line = 0)
        : condition_(), kind_(lapse_lock_define(name, file, line)) {}
    condition_variable(const condition_variable &) = delete;
    condition_variable &operator=(const condition_variable &) = delete;

    void notify_one() noexcept {
        lapse_condition_notify(kind_, this, 0);
        condition_.notify_one();
    }
    void notify_all() noexcept {
        lapse_condition_notify(kind_, this, LAPSE_CONDITION_ALL);
        condition_.notify_all();
    }

    template <typename Lock>
    void wait(Lock &lock) {
        waiting reported(kind_, this);
        condition_.wait(lock);
    }
    template <typename Lock, typename Clock, typename Duration>
    std::cv_status wait_until(Lock &lock,
                              const std::chrono::time_point<Clock, Duration> &deadline) {
        waiting reported(kind_, this);
        return reported.ended(condition_.wait_until(lock, deadline));
    }
    template <typename Lock, typename Count, typename Period>
    std::cv_status wait_for(Lock &lock, const std::chrono::duration<Count, Period> &timeout) {
        waiting reported(kind_, this);
        return reported.ended(condition_.wait_for(lock, timeout));
    }

    template <typename Lock, typename Predicate>
    void wait(Lock &lock, Predicate is_ready) {
        while (!is_ready())
            wait(lock);
    }
    template <typename Lock, typename Clock, typename Duration, typename Predicate>
    bool wait_until(Lock &lock, const std::chrono::time_point<Clock, Duration> &deadline,
                    Predicate is_ready) {
        while (!is_ready())
            if (wait_until(lock, deadline) == std::cv_status::timeout)
                return is_ready();
        return true;
    }
    template <typename Lock, typename Count, typename Period, typename Predicate>
    bool wait_for(Lock &lock, const std::chrono::duration<Count, Period> &timeout,
                  Predicate is_ready) {
        typedef std::chrono::steady_clock clock;
        clock::duration rounded_up = std::chrono::duration_cast<clock::duration>(timeout);
        rounded_up += clock::duration(rounded_up < timeout);
        return wait_until(lock, clock::now() + rounded_up, std::move(is_ready));
    }

private:
    // It touches nothing of the variable, which may be gone by the time that a wait returns.
    class waiting {
    public:
        waiting(lapse_id kind, const void *condition)
            : kind_(kind), flags_(0), condition_(condition) {
            lapse_condition_wait(kind_, condition_);
        }
        waiting(const waiting &) = delete;
        waiting &operator=(const waiting &) = delete;
        ~waiting() { lapse_condition_return(kind_, condition_, flags_); }
        std::cv_status ended(std::cv_status status) {
            flags_ = status == std::cv_status::timeout ? LAPSE_CONDITION_TIMED_OUT : 0;
            return status;
        }

    private:
        lapse_id kind_;
        unsigned flags_;
        const void *condition_;
    };

    std::condition_variable_any condition_;
    lapse_id kind_;
};

} // namespace lapse

// Declares a variable or a member that knows the line of its declaration.
#define LAPSE_CONDITION_VARIABLE(variable, name) \
    ::lapse::condition_variable variable {       \
        name, __FILE__, LAPSE_DETAIL_LINE        \
    }

#endif
