/* ranks FOLDER COUNT: records a job of so many ranks, a few at a time. Each is a real process with
 * LAPSE_OUTPUT, 4 threads, 200 sites and 100,000 zones. */
#include <lapse/lapse.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    AT_A_TIME = 8,
    THREADS = 4,
    SITES = 200,
    STEPS = 125
};

static lapse_site *sites[SITES];

static void *run_steps(void *index) {
    char name[32];
    snprintf(name, sizeof name, "OpenMP %d", *(int *)index);
    if (*(int *)index)
        lapse_thread_name(name);
    for (int step = 0; step < STEPS; step++) {
        lapse_token whole = lapse_begin(sites[0]);
        for (int site = 1; site < SITES; site++)
            lapse_end(lapse_begin(sites[site]));
        lapse_end(whole);
        if (!*(int *)index)
            LAPSE_FRAME();
    }
    return NULL;
}

static int be_a_rank(void) {
    for (int site = 0; site < SITES; site++) {
        char name[32];
        snprintf(name, sizeof name, "kernel %d", site);
        sites[site] = lapse_site_define(&(lapse_site){.name = site ? name : "step"});
    }
    pthread_t threads[THREADS];
    int indices[THREADS] = {0, 1, 2, 3};
    for (int i = 1; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, run_steps, &indices[i]))
            return 1;
    run_steps(indices);
    for (int i = 1; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}

int main(int count, char **words) {
    if (count == 1 && getenv("LAPSE_RANK"))
        return be_a_rank();
    if (count != 3) {
        fputs("usage: ranks FOLDER COUNT\n", stderr);
        return 2;
    }
    int status = 0, failed = 0;
    for (long rank = 0, ranks = strtol(words[2], NULL, 10); rank < ranks; rank++) {
        if (rank >= AT_A_TIME)
            failed |= wait(&status) < 0 || status;
        char number[24];
        snprintf(number, sizeof number, "%ld", rank);
        pid_t child = fork();
        if (child == 0 && !setenv("LAPSE_RANK", number, 1) && !setenv("LAPSE_OUTPUT", words[1], 1))
            execl("/proc/self/exe", words[0], (char *)NULL);
        if (child <= 0)
            return 1;
    }
    while (wait(&status) > 0)
        failed |= status != 0;
    return failed;
}
