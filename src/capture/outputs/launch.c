/* A launcher passes on the variables of those around it, so several may name a rank. The innermost
 * one is found by going up the process tree, to the first ancestor that was started with other
 * values. Whatever decides must come out the same for all ranks, so it is never the rank itself. */
#include "launch.h"

#include "../../base/notation.h"
#include "../../os/ancestors.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* In order of precedence, where the process tree does not tell. */
enum {
    LP_OPEN_MPI,
    LP_PMI,
    LP_MVAPICH,
    LP_PALS,
    LP_PMIX,
    LP_SRUN,
    LP_LAUNCHERS,
    LP_MOST_ANCESTORS = 32
};

typedef struct lp_launcher {
    const char *rank, *size;
    const char *mark; /* with those two, it tells one launch from another around it */
    const char *jobs[4];
} lp_launcher;

static const lp_launcher launchers[LP_LAUNCHERS] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     "OMPI_MCA_ess_base_jobid",
     {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"}},
    {"PMI_RANK", "PMI_SIZE", "PMI_FD", {"PMI_JOBID", "PALS_APID", "FLUX_JOB_ID"}},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "PMI_JOBID", {"PMI_JOBID"}},
    {"PALS_RANKID", NULL, "PALS_APID", {"PALS_APID"}},
    {"PMIX_RANK", NULL, "PMIX_NAMESPACE", {"PMIX_NAMESPACE"}},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_ID", {NULL}}};

static const char *first_variable(const char *const *names) {
    const char *value = NULL;
    while (!value && *names)
        value = lp_os_environment(*names++);
    return value;
}

/* `otherwise` if it is not set, or no number. */
static uint64_t count_in_variable(const char *name, uint64_t otherwise) {
    const char *text = name ? lp_os_environment(name) : NULL;
    uint64_t count;
    return text && lp_parse_count(text, &count) ? count : otherwise;
}

static uint32_t slurm_task_process(void) {
    return (uint32_t)count_in_variable("SLURM_TASK_PID", 0);
}

/* The steps that are launched from that shell inherit SLURM_PTY_PORT, but not its terminal. */
static bool is_in_slurm_shell(void) {
    uint64_t tasks =
        count_in_variable("SLURM_STEP_NUM_TASKS", count_in_variable("SLURM_NTASKS", 1));
    uint32_t task = slurm_task_process();
    return lp_os_environment("SLURM_PTY_PORT") && count_in_variable("SLURM_PROCID", 0) == 0 &&
           (tasks == 1 || (task != lp_os_process_id() && lp_os_reads_a_terminal(task)));
}

/* Slurm calls a batch script and an interactive shell task 0 too. Its own steps have ids that are
 * negative or near 2^32. */
static bool is_slurm_task(void) {
    const char *kind = lp_os_environment("ENVIRONMENT");
    bool is_in_step = lp_os_environment("SLURM_STEP_ID")
                          ? count_in_variable("SLURM_STEP_ID", UINT64_MAX) <= INT32_MAX
                          : !kind || strcmp(kind, "BATCH") != 0;
    return is_in_step && !is_in_slurm_shell();
}

/* A bit for each launcher. What srun says through PMIx it also says itself, and more recently. */
static unsigned launchers_with_a_rank(void) {
    const char *space = lp_os_environment("PMIX_NAMESPACE");
    unsigned found = 0;
    for (unsigned i = 0; i < LP_LAUNCHERS; i++)
        found |= lp_os_environment(launchers[i].rank) ? 1u << i : 0;
    if ((found & 1u << LP_SRUN) && space && strncmp(space, "slurm.pmix.", 11) == 0)
        found &= ~(1u << LP_PMIX);
    return found;
}

/* Three bits for each launcher: which of its variables is here as in `word`, a NAME=VALUE. With no
 * word, all that are set. */
static uint32_t launch_variables_like(const char *word) {
    uint32_t found = 0;
    for (unsigned i = 0; i < 3 * LP_LAUNCHERS; i++) {
        const lp_launcher *launcher = &launchers[i / 3];
        const char *name = i % 3 == 0   ? launcher->rank
                           : i % 3 == 1 ? launcher->size
                                        : launcher->mark;
        size_t size = name ? strlen(name) : 0;
        if (!name || (word && (strncmp(word, name, size) != 0 || word[size] != '=')))
            continue;
        const char *own = lp_os_environment(name);
        if (own && (!word || strncmp(own, word + size + 1, LP_WORD_SIZE - size - 2) == 0))
            found |= 1u << i;
    }
    return found;
}

static void strike_inherited_variable(void *new_variables, const char *word) {
    *(uint32_t *)new_variables &= ~launch_variables_like(word);
}

/* Slurm's daemon belongs to root and cannot be read, but it names the process that it started. */
static unsigned innermost_launchers(unsigned candidates) {
    uint32_t process = lp_os_process_id();
    for (unsigned depth = 0; depth < LP_MOST_ANCESTORS; depth++) {
        if ((candidates & 1u << LP_SRUN) && process == slurm_task_process())
            return 1u << LP_SRUN;
        uint32_t new_variables = launch_variables_like(NULL);
        process = lp_os_parent_of(process);
        if (!process || !lp_os_each_word_of(process, LP_FIRST_ENVIRONMENT,
                                            strike_inherited_variable, &new_variables))
            break;
        unsigned nearest = 0;
        for (unsigned i = 0; i < LP_LAUNCHERS; i++)
            nearest |= new_variables >> 3 * i & 7 ? 1u << i : 0;
        if (nearest & candidates)
            return nearest & candidates;
    }
    return candidates;
}

/* LP_LAUNCHERS if there is none. Of two that seem equally near, one that started a single process
 * is the outer one. */
static unsigned find_launcher(void) {
    unsigned candidates = launchers_with_a_rank(), chosen = LP_LAUNCHERS;
    if (candidates & (candidates - 1))
        candidates = innermost_launchers(candidates);
    for (unsigned i = 0; i < LP_LAUNCHERS; i++) {
        if (!(candidates & 1u << i) || (i == LP_SRUN && !is_slurm_task()))
            continue;
        if (chosen == LP_LAUNCHERS || (count_in_variable(launchers[chosen].size, 0) == 1 &&
                                       count_in_variable(launchers[i].size, 0) > 1))
            chosen = i;
    }
    return chosen;
}

int32_t lp_launch_rank(void) {
    const char *name = "LAPSE_RANK";
    if (!lp_os_environment(name)) {
        unsigned launcher = find_launcher();
        name = launcher < LP_LAUNCHERS ? launchers[launcher].rank : NULL;
    }
    uint64_t rank = count_in_variable(name, UINT64_MAX);
    return rank <= INT32_MAX ? (int32_t)rank : LP_NO_RANK;
}

static const char *scheduler_job(void) {
    static const char *const names[] = {"LAPSE_JOB", "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID",
                                        NULL};
    return first_variable(names);
}

static const char *launcher_job(unsigned launcher) {
    return launcher < LP_LAUNCHERS ? first_variable(launchers[launcher].jobs) : NULL;
}

typedef struct lp_hydra_search {
    bool is_next;
    char address[LP_WORD_SIZE];
} lp_hydra_search;

static void note_hydra_address(void *context, const char *word) {
    lp_hydra_search *search = (lp_hydra_search *)context;
    if (search->is_next)
        memcpy(search->address, word, strlen(word) + 1);
    search->is_next = strcmp(word, "--control-port") == 0;
}

/* MPICH's mpiexec names no job. But on each host it starts a proxy, and tells them all the address
 * that it listens on. */
static bool find_hydra(lp_hydra_search *search) {
    uint32_t process = lp_os_process_id();
    memset(search, 0, sizeof *search);
    for (unsigned depth = 0; depth < LP_MOST_ANCESTORS && !search->address[0]; depth++)
        if (!(process = lp_os_parent_of(process)) ||
            !lp_os_each_word_of(process, LP_ARGUMENTS, note_hydra_address, search))
            break;
    return search->address[0] != '\0';
}

static void add_to_key(char key[LP_JOB_KEY_SIZE], const char *label, const char *value) {
    size_t size = strlen(key);
    if (value)
        snprintf(key + size, LP_JOB_KEY_SIZE - size, "%s%s %.*s", size ? ", " : "", label,
                 (int)strcspn(value, "\r\n"), value);
}

/* The scheduler's variables count only without the launcher's, since ssh does not pass them on. A
 * site may give mpiexec a fixed port, so its address does not prove that a job is the same. */
bool lp_launch_key(char key[LP_JOB_KEY_SIZE]) {
    key[0] = '\0';
    add_to_key(key, "job", lp_os_environment("LAPSE_JOB"));
    if (key[0])
        return true;
    const unsigned launcher = find_launcher();
    const bool is_step = launcher >= LP_SRUN && !lp_os_environment("LAPSE_RANK");
    lp_hydra_search hydra;
    const bool is_hydra = launcher == LP_PMI && find_hydra(&hydra);
    const char *launch = is_hydra ? NULL : launcher_job(launcher);
    add_to_key(key, "job", launch ? launch : scheduler_job());
    if (is_hydra)
        add_to_key(key, "mpiexec at", hydra.address);
    if (is_step)
        add_to_key(key, "step", lp_os_environment("SLURM_STEP_ID"));
    if (!launch || strncmp(launch, "slurm", 5) == 0)
        add_to_key(key, "restart", lp_os_environment("SLURM_RESTART_COUNT"));
    if (launcher < LP_SRUN && launchers[launcher].size)
        add_to_key(key, "ranks", lp_os_environment(launchers[launcher].size));
    if (!key[0])
        add_to_key(key, "job", "without a name");
    if (!launch && !is_step)
        add_to_key(key, "recording", lp_os_environment("LAPSE_RANKS"));
    return launch || (scheduler_job() && is_step);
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
    const char *job = scheduler_job() ? scheduler_job() : launcher_job(find_launcher());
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
