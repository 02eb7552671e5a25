/* Waits for locks and condition variables, whose waiters and holders are known. */
#include "blocking.h"

#include <errno.h>
#include <time.h>

static pthread_mutex_t scores = PTHREAD_MUTEX_INITIALIZER, *unnamed;
static pthread_rwlock_t world = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t ready = PTHREAD_COND_INITIALIZER;
static int is_ready;
static waiter other;

#define WANTS(name, take, drop, lock) \
    NAMED void name(void) {           \
        MUST(take(lock) == 0);        \
        MUST(drop(lock) == 0);        \
    }
#define HOLDS(name, take, drop, lock, wants) \
    NAMED void name(void) {                  \
        MUST(take(lock) == 0);               \
        start_waiter(&other, wants);         \
        MUST(drop(lock) == 0);               \
        pthread_join(other.thread, NULL);    \
    }

WANTS(read_scores, pthread_mutex_lock, pthread_mutex_unlock, &scores)
HOLDS(save_scores, pthread_mutex_lock, pthread_mutex_unlock, &scores, read_scores)
WANTS(pop_job, pthread_mutex_lock, pthread_mutex_unlock, unnamed)
HOLDS(push_job, pthread_mutex_lock, pthread_mutex_unlock, unnamed, pop_job)
WANTS(draw_world, pthread_rwlock_rdlock, pthread_rwlock_unlock, &world)
HOLDS(step_world, pthread_rwlock_wrlock, pthread_rwlock_unlock, &world, draw_world)
WANTS(edit_world, pthread_rwlock_wrlock, pthread_rwlock_unlock, &world)
HOLDS(save_world, pthread_rwlock_rdlock, pthread_rwlock_unlock, &world, edit_world)

static pthread_mutex_t *new_mutex(int type) {
    pthread_mutexattr_t attributes;
    pthread_mutex_t *mutex = malloc(sizeof(pthread_mutex_t));
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    MUST(mutex && pthread_mutex_init(mutex, &attributes) == 0);
    return mutex;
}

NAMED void contended(void) {
    unnamed = new_mutex(PTHREAD_MUTEX_RECURSIVE);
    save_scores();
    push_job();
    step_world();
    save_world();
}

NAMED void uncontended(void) {
    for (int i = 0; i < 100000; i++) {
        read_scores();
        draw_world();
        edit_world();
        pthread_cond_signal(&ready);
    }
}

NAMED void await_level(void) {
    pthread_mutex_lock(&scores);
    while (!is_ready)
        pthread_cond_wait(&ready, &scores);
    pthread_mutex_unlock(&scores);
}

NAMED void load_level(void) {
    start_waiter(&other, await_level);
    pthread_mutex_lock(&scores);
    is_ready = 1;
    pthread_cond_signal(&ready);
    pthread_mutex_unlock(&scores);
    pthread_join(other.thread, NULL);
}

static const struct timespec long_ago = {1, 0}, no_time = {0, -1};

NAMED void *give_up(void *unused) {
    MUST(pthread_mutex_trylock(&scores) == EBUSY);
    MUST(pthread_mutex_timedlock(&scores, &long_ago) == ETIMEDOUT);
    MUST(pthread_mutex_timedlock(&scores, &no_time) == EINVAL);
    MUST(pthread_rwlock_timedrdlock(&world, &long_ago) == ETIMEDOUT);
    return unused;
}

NAMED void *die_holding(void *mutex) {
    pthread_mutex_lock(mutex);
    return NULL;
}

static void unlock_scores(void *unused) {
    (void)unused;
    MUST(pthread_mutex_trylock(&scores) == EBUSY && pthread_mutex_unlock(&scores) == 0);
}

NAMED void await_cancellation(void) {
    pthread_cleanup_push(unlock_scores, NULL);
    await_level();
    pthread_cleanup_pop(0);
}

static void run_thread(void *(*function)(void *), void *argument) {
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, function, argument) == 0 && pthread_join(thread, NULL) == 0);
}

/* Every result is as without Lapse. */
NAMED void errors(void) {
    pthread_mutex_t *checked = new_mutex(PTHREAD_MUTEX_ERRORCHECK);
    MUST(pthread_mutex_unlock(checked) == EPERM && pthread_cond_wait(&ready, checked) == EPERM);
    MUST(pthread_mutex_lock(checked) == 0);
    MUST(pthread_mutex_lock(checked) == EDEADLK);
    MUST(pthread_cond_timedwait(&ready, checked, &long_ago) == ETIMEDOUT);
    MUST(pthread_mutex_unlock(checked) == 0);

    MUST(pthread_rwlock_timedwrlock(&world, &no_time) == EINVAL);
    MUST(pthread_mutex_lock(&scores) == 0 && pthread_rwlock_wrlock(&world) == 0);
    MUST(pthread_rwlock_rdlock(&world) == EDEADLK);
    run_thread(give_up, NULL);
    MUST(pthread_mutex_unlock(&scores) == 0 && pthread_rwlock_unlock(&world) == 0);

    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    MUST(pthread_mutex_destroy(checked) == 0 && pthread_mutex_init(checked, &attributes) == 0);
    run_thread(die_holding, checked);
    MUST(pthread_mutex_lock(checked) == EOWNERDEAD && pthread_mutex_unlock(checked) == 0);
    MUST(pthread_mutex_lock(checked) == ENOTRECOVERABLE);
    MUST(pthread_mutex_lock(checked) == ENOTRECOVERABLE);

    void *result;
    start_waiter(&other, await_cancellation);
    MUST(pthread_cancel(other.thread) == 0 && pthread_join(other.thread, &result) == 0);
    MUST(result == PTHREAD_CANCELED);
}

NAMED void never_released(void) {
    pthread_mutex_lock(&scores);
    start_waiter(&other, read_scores);
}

int main(int argc, char **argv) {
    RUN_IF_ASKED(contended);
    RUN_IF_ASKED(uncontended);
    RUN_IF_ASKED(load_level);
    RUN_IF_ASKED(errors);
    RUN_IF_ASKED(never_released);
    return 2;
}
