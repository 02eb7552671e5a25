/* What the wrappers in lapse/pthread.h share. Not part of the contract. */
#ifndef LAPSE_DETAIL_PTHREAD_H
#define LAPSE_DETAIL_PTHREAD_H

/* The acquire pairs with the release beside it, as in LAPSE_DETAIL_WITH_ID. */
static inline lapse_id lapse_detail_kind(lapse_lock_label *label) {
    lapse_id kind = LAPSE_DETAIL_LOAD_ID(&label->kind);
    if (!kind) {
        kind = lapse_lock_define(label->name, label->file, label->line);
        LAPSE_DETAIL_STORE_ID(&label->kind, kind);
    }
    return kind;
}

static inline void lapse_detail_label(lapse_lock_label *label, const char *name, const char *file,
                                      uint32_t line) {
    label->name = "";
    label->file = file;
    label->line = line;
    label->kind = lapse_lock_define(name, file, line);
}

static inline int lapse_detail_tried(lapse_lock_label *label, const void *lock, unsigned mode,
                                     int error) {
    if (error == 0 || error == EOWNERDEAD)
        lapse_lock_obtain(lapse_detail_kind(label), lock, mode);
    else
        lapse_lock_give_up(lapse_detail_kind(label), lock, mode);
    return error;
}

static inline int lapse_detail_got_mutex(lapse_mutex *mutex, int error) {
    return lapse_detail_tried(&mutex->label, mutex, LAPSE_LOCK_EXCLUSIVE, error);
}

static inline void lapse_detail_begin_cond_wait(pthread_cond_t *condition, lapse_mutex *mutex) {
    lapse_condition_wait(lapse_detail_kind(&mutex->label), condition);
    lapse_lock_release(lapse_detail_kind(&mutex->label), mutex, LAPSE_LOCK_EXCLUSIVE);
}

static inline int lapse_detail_end_cond_wait(pthread_cond_t *condition, lapse_mutex *mutex,
                                             int error) {
    lapse_condition_return(lapse_detail_kind(&mutex->label), condition,
                           error == ETIMEDOUT ? LAPSE_CONDITION_TIMED_OUT : 0);
    lapse_lock_obtain(lapse_detail_kind(&mutex->label), mutex, LAPSE_LOCK_EXCLUSIVE);
    return error;
}

/* Only a writer changes the mode, and it has the lock to itself. */
static inline int lapse_detail_got_rwlock(lapse_rwlock *lock, unsigned mode, int error) {
    if (error == 0 && mode == LAPSE_LOCK_EXCLUSIVE)
        lock->mode = mode;
    return lapse_detail_tried(&lock->label, lock, mode, error);
}

#endif
