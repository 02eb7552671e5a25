// Tracy's lock wrappers, and the contexts for home-made locks.
//
// A wrapper owns its mutex, so it reports a release before it unlocks. A context hears of one only
// afterwards, when another thread may have the lock already, and says so with each obtain.
#ifndef LAPSE_TRACY_LOCK_HPP
#define LAPSE_TRACY_LOCK_HPP

#include "TracyProfiler.hpp"

#ifdef TRACY_ENABLE

namespace tracy {
namespace detail {

class LockReporter {
public:
    LockReporter(const LockReporter &) = delete;
    LockReporter &operator=(const LockReporter &) = delete;

    void Mark(const SourceLocationData *location) {
        if (lapse_is_recording())
            lapse_lock_mark(SiteAt(location), &m_lock);
    }
    void CustomName(const char *name, size_t size) { lapse_tracy_lock_rename(&m_lock, name, size); }

protected:
    explicit LockReporter(const SourceLocationData *location) {
        lapse_tracy_lock_init(&m_lock, SiteAt(location));
    }

    // Tracy's callers skip the report of the obtain if this gives false.
    bool Wait(unsigned mode) {
        lapse_lock_wait(lapse_tracy_lock_kind(&m_lock), &m_lock, mode);
        return true;
    }
    bool Tried(unsigned mode, bool obtained) {
        lapse_tracy_lock_tried(&m_lock, mode, obtained);
        return obtained;
    }
    void Release(unsigned mode) {
        lapse_lock_release(lapse_tracy_lock_kind(&m_lock), &m_lock, mode);
    }

private:
    lapse_tracy_lock m_lock;
};

} // namespace detail

class LockableCtx : public detail::LockReporter {
public:
    LockableCtx(const SourceLocationData *location) : LockReporter(location) {}

    bool BeforeLock() { return Wait(LAPSE_LOCK_EXCLUSIVE); }
    void AfterLock() { AfterTryLock(true); }
    void AfterTryLock(bool obtained) {
        Tried(LAPSE_LOCK_EXCLUSIVE | LAPSE_LOCK_LATE_RELEASE, obtained);
    }
    void AfterUnlock() { Release(LAPSE_LOCK_EXCLUSIVE); }
};

class SharedLockableCtx : public LockableCtx {
public:
    SharedLockableCtx(const SourceLocationData *location) : LockableCtx(location) {}

    bool BeforeLockShared() { return Wait(LAPSE_LOCK_SHARED); }
    void AfterLockShared() { AfterTryLockShared(true); }
    void AfterTryLockShared(bool obtained) {
        Tried(LAPSE_LOCK_SHARED | LAPSE_LOCK_LATE_RELEASE, obtained);
    }
    void AfterUnlockShared() { Release(LAPSE_LOCK_SHARED); }
};

template <class Mutex>
class Lockable : public detail::LockReporter {
public:
    Lockable(const SourceLocationData *location) : LockReporter(location), m_lockable() {}

    void lock() {
        Wait(LAPSE_LOCK_EXCLUSIVE);
        m_lockable.lock();
        Tried(LAPSE_LOCK_EXCLUSIVE, true);
    }
    bool try_lock() { return Tried(LAPSE_LOCK_EXCLUSIVE, m_lockable.try_lock()); }
    void unlock() {
        Release(LAPSE_LOCK_EXCLUSIVE);
        m_lockable.unlock();
    }

    Mutex m_lockable;
};

template <class Mutex>
class SharedLockable : public Lockable<Mutex> {
public:
    SharedLockable(const SourceLocationData *location) : Lockable<Mutex>(location) {}

    void lock_shared() {
        this->Wait(LAPSE_LOCK_SHARED);
        this->m_lockable.lock_shared();
        this->Tried(LAPSE_LOCK_SHARED, true);
    }
    bool try_lock_shared() {
        return this->Tried(LAPSE_LOCK_SHARED, this->m_lockable.try_lock_shared());
    }
    void unlock_shared() {
        this->Release(LAPSE_LOCK_SHARED);
        this->m_lockable.unlock_shared();
    }
};

} // namespace tracy

#endif

#endif
