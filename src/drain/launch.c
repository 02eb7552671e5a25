#include "launch.h"

#include "../format/notation.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *first_variable(const char *const *names) {
    const char *value = NULL;
    while (!value && *names)
        value = lp_os_environment(*names++);
    return value;
}

/* A launcher inside an allocation also passes on Slurm's variables, which are then its daemon's. */
static const char *rank_from_mpi(void) {
    static const char *const names[] = {"LAPSE_RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK",
                                        "PMI_RANK",   "MV2_COMM_WORLD_RANK",  "PALS_RANKID",
                                        NULL};
    return first_variable(names);
}

/* Slurm calls a batch script and an interactive shell task 0 too. Its own steps have ids that are
 * negative or near 2^32. */
static const char *rank_from_slurm(void) {
    const char *step = lp_os_environment("SLURM_STEP_ID"), *kind = lp_os_environment("ENVIRONMENT");
    uint64_t number;
    bool is_task = step ? lp_parse_count(step, &number) && number <= INT32_MAX
                        : !kind || strcmp(kind, "BATCH") != 0;
    return is_task && !lp_os_environment("SLURM_PTY_PORT") ? lp_os_environment("SLURM_PROCID")
                                                           : NULL;
}

int32_t lp_launch_rank(void) {
    const char *text = rank_from_mpi();
    uint64_t rank;
    if (!text)
        text = rank_from_slurm();
    return text && lp_parse_count(text, &rank) && rank <= INT32_MAX ? (int32_t)rank : LP_NO_RANK;
}

static const char *scheduler_job(void) {
    static const char *const names[] = {"LAPSE_JOB", "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID",
                                        NULL};
    return first_variable(names);
}

static const char *launcher_job(void) {
    static const char *const names[] = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PMI_JOBID",
                                        "PALS_APID", NULL};
    return first_variable(names);
}

static void add_to_key(char key[LP_JOB_KEY_SIZE], const char *label, const char *value) {
    size_t size = strlen(key);
    if (value)
        snprintf(key + size, LP_JOB_KEY_SIZE - size, "%s%s %.*s", size ? ", " : "", label,
                 (int)strcspn(value, "\r\n"), value);
}

/* The scheduler's variables count only without the launcher's, since ssh does not pass them on. */
bool lp_launch_key(char key[LP_JOB_KEY_SIZE]) {
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE",
                                        NULL};
    const char *given = lp_os_environment("LAPSE_JOB"), *launch = launcher_job();
    key[0] = '\0';
    add_to_key(key, "job", given ? given : launch ? launch : scheduler_job());
    if (given)
        return true;
    if (!launch && !rank_from_mpi())
        add_to_key(key, "step", lp_os_environment("SLURM_STEP_ID"));
    if (!launch || strncmp(launch, "slurm", 5) == 0)
        add_to_key(key, "restart", lp_os_environment("SLURM_RESTART_COUNT"));
    add_to_key(key, "ranks", first_variable(sizes));
    if (!key[0])
        add_to_key(key, "job", "without a name");
    return launch || (scheduler_job() && !rank_from_mpi());
}

bool lp_ranks_include(const char *list, int32_t rank, bool *is_included) {
    *is_included = false;
    do {
        char item[64];
        size_t size = strcspn(list, ",");
        if (size >= sizeof item)
            return false;
        memcpy(item, list, size);
        item[size] = '\0';
        list += size;
        char *slash = strchr(item, '/'), *dash = strchr(item, '-');
        uint64_t first, last, step = 1, wanted = (uint64_t)rank;
        if (dash)
            *dash = ':';
        if (slash)
            *slash = '\0';
        if ((slash && (!lp_parse_count(slash + 1, &step) || step == 0)) ||
            !lp_parse_range(item + strspn(item, " "), &first, &last))
            return false;
        if (rank >= 0 && wanted >= first && wanted <= last && (wanted - first) % step == 0)
            *is_included = true;
    } while (*list++);
    return true;
}

/* Null if the letter is no placeholder. */
static const char *placeholder_value(char letter, lp_os_facts *room) {
    const char *job = scheduler_job() ? scheduler_job() : launcher_job();
    int32_t rank = lp_launch_rank();
    switch (letter) {
    case '%':
        return "%";
    case 'j':
        return job ? job : "0";
    case 'h':
        lp_os_gather_facts(room);
        return room->host;
    case 'p':
    case 'r':
        snprintf(room->host, sizeof room->host, "%" PRIu32,
                 letter == 'p' ? lp_os_process_id() : (uint32_t)(rank < 0 ? 0 : rank));
        return room->host;
    default:
        return NULL;
    }
}

int lp_expand_path(const char *pattern, char path[LP_PATH_SIZE], bool *is_own) {
    lp_os_facts room;
    size_t size = 0;
    *is_own = false;
    for (; *pattern && size < LP_PATH_SIZE; pattern++) {
        const char *value = *pattern == '%' ? placeholder_value(pattern[1], &room) : NULL;
        if (!value) {
            path[size++] = *pattern;
            continue;
        }
        pattern++;
        *is_own = *is_own || *pattern == 'p' || *pattern == 'r';
        for (; *value && size < LP_PATH_SIZE; value++)
            path[size++] = (char)(*value == '/' ? '_' : *value);
    }
    if (size == LP_PATH_SIZE)
        return ENAMETOOLONG;
    path[size] = '\0';
    return 0;
}
