/* The program whose waits are recorded. Its argument is what it does.
 *
 * Each wait is in a function of its own. The thread that ends one first sleeps for long enough that
 * the recorder gets to look, even on a busy machine. */
#include <lapse/lapse.h>
#include <lapse/pthread.h>

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The barrier at the end of each keeps its last call from becoming a jump. */
#define APART __attribute__((noinline)) static void
#define STAY() __asm__ __volatile__("" : : "r"(__func__) : "memory")

enum {
    WAIT_US = 120000
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t is_ready, semaphore;
static int ends[2];
static char byte;

static long long read_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

typedef struct helper {
    const char *name;
    void (*prepare)(void), (*release)(void);
} helper;

static void *help(void *argument) {
    const helper *task = argument;
    pthread_setname_np(pthread_self(), task->name);
    if (task->prepare)
        task->prepare();
    sem_post(&is_ready);
    usleep(WAIT_US);
    if (task->release)
        task->release();
    return NULL;
}

static pthread_t start_helper(helper *task) {
    pthread_t thread;
    pthread_create(&thread, NULL, help, task);
    while (sem_trywait(&is_ready) != 0)
        sched_yield();
    return thread;
}

static void wait_behind(helper task, void (*wait)(void)) {
    pthread_t thread = start_helper(&task);
    wait();
    pthread_join(thread, NULL);
}

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

APART on_mutex(void) {
    LAPSE_ZONE("lookup");
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    STAY();
}

APART on_join(void) {
    helper task = {"joined", NULL, NULL};
    pthread_join(start_helper(&task), NULL);
    STAY();
}

static void signal_condition(void) {
    lock();
    unlock();
    pthread_cond_signal(&condition);
}

APART on_condition(void) {
    pthread_cond_wait(&condition, &mutex);
    pthread_mutex_unlock(&mutex);
    STAY();
}

APART on_timeout(void) {
    long long end = read_ns(CLOCK_REALTIME) + WAIT_US * 1000LL;
    lock();
    pthread_cond_timedwait(&condition, &mutex,
                           &(struct timespec){end / 1000000000, end % 1000000000});
    unlock();
    STAY();
}

static void post(void) {
    sem_post(&semaphore);
}

APART on_semaphore(void) {
    sem_wait(&semaphore);
    STAY();
}

static void write_byte(void) {
    byte = (char)write(ends[1], "x", 1);
}

#define READER(name)                         \
    APART name(void) {                       \
        char got;                            \
        byte = (char)read(ends[0], &got, 1); \
        STAY();                              \
    }

READER(on_pipe)
READER(on_socket)

APART on_poll(void) {
    struct pollfd both[] = {{ends[0], POLLIN, 0}, {ends[1], POLLPRI, 0}};
    poll(both, 2, -1);
    STAY();
}

static void unlock_file(void) {
    flock(ends[1], LOCK_UN);
}

APART on_file(void) {
    flock(ends[0], LOCK_EX);
    STAY();
}

APART be_child(void) {
    prctl(PR_SET_NAME, "child");
    usleep(WAIT_US);
    _exit(0);
}

APART on_child(void) {
    pid_t child = fork();
    if (child == 0)
        be_child();
    waitpid(child, NULL, 0);
    STAY();
}

APART on_sleep(void) {
    usleep(WAIT_US);
    STAY();
}

/* Prints where it listens. */
static void connect_ends(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    ends[0] = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, size) || listen(listener, 1) ||
        getsockname(listener, (struct sockaddr *)&address, &size) ||
        connect(ends[0], (struct sockaddr *)&address, size))
        _exit(1);
    ends[1] = accept(listener, NULL, NULL);
    printf("127.0.0.1:%d ", ntohs(address.sin_port));
}

static void pipe_wait(void) {
    if (pipe(ends))
        _exit(1);
    wait_behind((helper){"writer", NULL, write_byte}, on_pipe);
}

static void mutex_wait(void) {
    wait_behind((helper){"holder", lock, unlock}, on_mutex);
}

static void every_kind(void) {
    mutex_wait();
    on_join();
    lock();
    wait_behind((helper){"signaller", NULL, signal_condition}, on_condition);
    on_timeout();
    wait_behind((helper){"poster", NULL, post}, on_semaphore);
    pipe_wait();
    wait_behind((helper){"poker", NULL, write_byte}, on_poll);
    connect_ends();
    wait_behind((helper){"sender", NULL, write_byte}, on_socket);
    for (int i = 0; i < 2; i++)
        ends[i] = open("waiter", O_RDONLY);
    flock(ends[1], LOCK_EX);
    wait_behind((helper){"unlocker", NULL, unlock_file}, on_file);
    on_child();
    on_sleep();
}

static lapse_mutex queue_lock = LAPSE_MUTEX_INITIALIZER("queue");

static void notify(void) {
    lapse_mutex_lock(&queue_lock);
    lapse_mutex_unlock(&queue_lock);
    lapse_cond_signal(&condition);
}

static void wait_for_queue(void) {
    lapse_cond_wait(&condition, &queue_lock);
    lapse_mutex_unlock(&queue_lock);
}

static void wrapped_condition(void) {
    lapse_mutex_lock(&queue_lock);
    wait_behind((helper){"producer", NULL, notify}, wait_for_queue);
}

static void short_sleeps(void) {
    for (int i = 0; i < 200; i++)
        usleep(100);
}

/* It leaves return addresses all over the stack below its caller. */
APART litter(int levels) {
    if (levels)
        litter(levels - 1);
    STAY();
}

#define ROOMY(name, declaration)                           \
    APART name(void) {                                     \
        declaration;                                       \
        __asm__ __volatile__("" : : "r"(room) : "memory"); \
        poll(NULL, 0, WAIT_US / 1000);                     \
        STAY();                                            \
    }

ROOMY(with_small_frame, char room[100])
ROOMY(with_page_frame, char room[6000])
ROOMY(with_large_frame, char room[30000])

APART with_frames(void) {
    void (*volatile by_pointer)(void) = with_small_frame;
    litter(2500);
    by_pointer();
    litter(2500);
    with_page_frame();
    litter(2500);
    with_large_frame();
    STAY();
}

APART load_assets(void) {
    LAPSE_ZONE("load");
    static char buffer[1 << 20];
    int file = open("/dev/urandom", O_RDONLY);
    for (long long end = read_ns(CLOCK_THREAD_CPUTIME_ID) + 450000000;
         read_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
        /* A sanitizer's read would go over the buffer too, outside the kernel. */
        byte = (char)syscall(SYS_read, file, buffer, sizeof buffer);
    STAY();
}

__attribute__((no_sanitize("thread"))) APART simulate(void) {
    LAPSE_ZONE("simulate");
    for (long long end = read_ns(CLOCK_THREAD_CPUTIME_ID) + 50000000;
         read_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (int i = 0; i < 1000000; i++)
            STAY();
}

static void kernel(void) {
    load_assets();
    simulate();
}

static void secretive(void) {
    prctl(PR_SET_DUMPABLE, 0);
    on_sleep();
    on_sleep();
}

APART on_input(void) {
    char line[16];
    puts("ready");
    fflush(stdout);
    while (read(STDIN_FILENO, line, sizeof line) > 0)
        continue;
    STAY();
}

static void zone_without_switches(void) {
    LAPSE_ZONE("brief");
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"every", every_kind},   {"mutex", mutex_wait},
                     {"pipe", pipe_wait},     {"wrapped", wrapped_condition},
                     {"short", short_sleeps}, {"frames", with_frames},
                     {"kernel", kernel},      {"secretive", secretive},
                     {"input", on_input},     {"brief", zone_without_switches}};
    sem_init(&is_ready, 0, 0);
    sem_init(&semaphore, 0, 0);
    for (size_t i = 0; count > 1 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(words[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    return 2;
}
