#include "destination.h"

#include "../../os/folders.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* How long another rank may take to fill in its claim or to clear the folder. NFS may go on showing
 * an old file for a minute. */
#define LP_CLAIM_PATIENCE_NS (90 * LP_SECOND)
#define LP_RANK_PREFIX "rank-"

int lp_find_destination(lp_destination *destination, const char *pattern) {
    bool is_own;
    int error = lp_expand_path(pattern, destination->name, &is_own);
    if (error)
        return error;
    destination->rank = is_own ? LP_NO_RANK : lp_launch_rank();
    if (destination->rank != LP_NO_RANK && lp_os_path_kind(destination->name) == LP_PATH_DEVICE)
        destination->rank = LP_NO_RANK;
    destination->job[0] = '\0';
    destination->job_is_known = destination->rank != LP_NO_RANK && lp_launch_key(destination->job);
    return 0;
}

static int complete_claim(FILE *claim, const char *job) {
    int error = fprintf(claim, "%s\n", job) < 0 ? errno : 0;
    return fclose(claim) != 0 && !error ? errno : error;
}

/* False if it is not there, or not yet whole. */
static bool read_claim(const char *path, char job[LP_JOB_KEY_SIZE]) {
    char line[LP_JOB_KEY_SIZE + 1] = "";
    FILE *claim;
    if (lp_os_open_stream(&claim, path, false))
        return false;
    size_t size = fread(line, 1, LP_JOB_KEY_SIZE, claim), end = strcspn(line, "\n");
    fclose(claim);
    if (end == size && size < LP_JOB_KEY_SIZE)
        return false;
    snprintf(job, LP_JOB_KEY_SIZE, "%.*s", (int)(end < size ? end : size - 1), line);
    return true;
}

typedef struct lp_clearing {
    const char *folder;
    const char *only_after; /* what a name must start with */
    unsigned permissions;   /* what all the removed files had */
} lp_clearing;

/* rank-N.lapse, and the rank-N.lapse.PID of its children. */
static void remove_if_of_a_rank(void *context, const char *name) {
    lp_clearing *clearing = (lp_clearing *)context;
    char path[LP_PATH_SIZE + 300];
    if (strncmp(name, clearing->only_after, strlen(clearing->only_after)) != 0)
        return;
    const char *rest = name + strlen(LP_RANK_PREFIX);
    rest += strspn(rest, "0123456789");
    if (strncmp(rest, ".lapse", 6) != 0 || rest[6 + strspn(rest + 6, ".0123456789")])
        return;
    snprintf(path, sizeof path, "%s/%.255s", clearing->folder, name);
    clearing->permissions &= lp_os_permissions(path);
    lp_os_remove(path);
}

/* Returns 0 also if another rank is doing it, or has done it. */
static int take_over_folder(const lp_destination *destination, const char *claim_path) {
    char next_path[LP_PATH_SIZE + 32], owner[LP_JOB_KEY_SIZE];
    snprintf(next_path, sizeof next_path, "%s/job.next", destination->name);
    FILE *next;
    int error = lp_os_open_stream(&next, next_path, true);
    if (error)
        return error == EEXIST ? 0 : error;
    error = complete_claim(next, destination->job);
    if (!error && read_claim(claim_path, owner) && strcmp(owner, destination->job) != 0) {
        lp_clearing clearing = {destination->name, LP_RANK_PREFIX, lp_os_permissions(claim_path)};
        lp_os_list_folder(destination->name, remove_if_of_a_rank, &clearing);
        lp_os_restrict_access(next_path, clearing.permissions);
        if (lp_os_rename(next_path, claim_path) == 0)
            return 0;
        /* Windows renames only to a free name, which any rank may then claim. */
        error = lp_os_remove(claim_path);
    }
    lp_os_remove(next_path);
    return error;
}

/* EAGAIN while another rank is in the middle of it. */
static int try_to_claim(lp_destination *destination, bool overwrite) {
    char path[LP_PATH_SIZE + 32], owner[LP_JOB_KEY_SIZE];
    snprintf(path, sizeof path, "%s/job", destination->name);
    if (!read_claim(path, owner)) {
        FILE *claim;
        int error = lp_os_open_stream(&claim, path, true);
        if (error)
            return error == EEXIST ? EAGAIN : error;
        error = complete_claim(claim, destination->job);
        if (error)
            lp_os_remove(path);
        return error;
    }
    if (strcmp(owner, destination->job) == 0)
        return 0;
    if (!overwrite) {
        memcpy(destination->other_job, owner, strlen(owner) + 1);
        return EEXIST;
    }
    int error = take_over_folder(destination, path);
    return error ? error : EAGAIN;
}

static int join_folder(lp_destination *destination, bool overwrite) {
    int error = lp_os_make_folder(destination->name);
    if (error == EEXIST && lp_os_path_kind(destination->name) != LP_PATH_FOLDER) {
        if (!overwrite)
            return EEXIST;
        /* If another rank was quicker, this fails, or takes an empty folder that is made again. */
        unsigned permissions = lp_os_permissions(destination->name);
        lp_os_remove(destination->name);
        error = lp_os_make_folder(destination->name);
        lp_os_restrict_access(destination->name, permissions);
    }
    if (error && error != EEXIST)
        return error;
    int64_t deadline = lp_os_monotonic_ns() + LP_CLAIM_PATIENCE_NS;
    uint32_t never_set = 0;
    for (int64_t nap = LP_MILLISECOND; lp_os_monotonic_ns() < deadline; nap += nap / 4) {
        error = try_to_claim(destination, overwrite);
        if (error == ENOENT && ((error = lp_os_make_folder(destination->name)) == EEXIST || !error))
            error = EAGAIN;
        if (error != EAGAIN)
            return error;
        lp_os_wait(&never_set, 0, nap);
    }
    return ETIMEDOUT;
}

int lp_prepare_destination(lp_destination *destination, bool overwrite) {
    destination->other_job[0] = '\0';
    if (destination->rank == LP_NO_RANK) {
        memcpy(destination->path, destination->name, strlen(destination->name) + 1);
        return 0;
    }
    snprintf(destination->path, sizeof destination->path, "%s/" LP_RANK_PREFIX "%d.lapse",
             destination->name, (int)destination->rank);
    int saved = errno, error = join_folder(destination, overwrite);
    errno = saved;
    return error;
}

/* Jobs that cannot be told apart have the same ranks, so each rank clears away its own past. */
int lp_create_destination_file(const lp_destination *destination, bool overwrite,
                               lp_os_file *file) {
    const unsigned flags = overwrite ? (unsigned)LP_FILE_REPLACES : 0;
    if (destination->rank == LP_NO_RANK)
        return lp_os_create_file(file, destination->path, flags);
    char claim[LP_PATH_SIZE + 32], children[48];
    snprintf(claim, sizeof claim, "%s/job", destination->name);
    int error = lp_os_create_file_as(file, destination->path, flags | LP_FILE_UNLOCKED,
                                     lp_os_permissions(claim));
    if (error || file->was_created)
        return error;
    snprintf(children, sizeof children, LP_RANK_PREFIX "%d.lapse.", (int)destination->rank);
    lp_clearing clearing = {destination->name, children, 0};
    int saved = errno;
    lp_os_list_folder(destination->name, remove_if_of_a_rank, &clearing);
    errno = saved;
    return 0;
}
