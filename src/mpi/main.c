/* lapse-mpi: `lapse stats` on many machines, with the same output.
 *
 * Every rank runs the command itself, so all agree on ids, times and what the options select. That
 * takes only the indexes. Where the command would compute its table, each rank reads the zones of
 * its own share of the files, and the rows are summed up a tree to rank 0, which alone prints.
 * Rank 0 goes first, so that a mistake on the command line is reported once. */
#include "cli/trace_input.h"
#include "kinds/zones/command/output.h"
#include "mpi/reduction.h"
#include "os/tools/system.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const lp_command lp_stats_command;

/* What rank 0 has opened; `is_divided` is 0 if it needs no help. */
typedef struct order {
    uint64_t is_divided, file_bytes, last_id;
} order;

static int rank, rank_count;
static order given;

static void pass_order_on(void) {
    MPI_Bcast(&given, sizeof given / sizeof(uint64_t), MPI_UINT64_T, 0, MPI_COMM_WORLD);
}

static bool compute_together(lapse_trace *trace, const lp_stats_request *request, lp_stats *stats) {
    if (request->exact)
        return lp_stats_compute(trace, request, stats);
    lapse_trace_info info = *lapse_trace_get_info(trace);
    if (rank == 0) {
        given = (order){1, info.file_bytes, info.last_id};
        pass_order_on();
    } else if (given.file_bytes != info.file_bytes || given.last_id != info.last_id) {
        lp_fail("rank %d sees another trace than rank 0: it is still being written, or is not on a "
                "shared file system",
                rank);
    }
    lp_require_memory(lp_store_keep_share(trace, (size_t)rank, (size_t)rank_count) &&
                      lp_stats_compute(trace, request, stats));
    lp_reduce_stats(request, stats);
    if (rank == 0)
        return true;
    if (info.complete && !lapse_trace_get_info(trace)->complete)
        lp_notify(
            "rank %d found damage, and used the intact part; 'lapse info' says what is missing",
            rank);
    MPI_Finalize();
    exit(0);
}

static int run_command(int count, char **words) {
    lp_trace_input_limit_memory();
    if (count > 1 && strcmp(words[1], "stats") == 0)
        return lp_command_run(&lp_stats_command, count - 1, words + 1);
    if (count == 2 && strcmp(words[1], "--version") == 0) {
        printf("lapse-mpi %d.%d.%d\n", LAPSE_VERSION_MAJOR, LAPSE_VERSION_MINOR,
               LAPSE_VERSION_PATCH);
        return 0;
    }
    puts("Usage: mpirun -n K lapse-mpi stats TRACE [OPTIONS]\n\n"
         "Divides the files of a folder among K ranks, and prints what `lapse stats` does.\n"
         "`lapse stats --help` lists the options.");
    return count == 2 && (strcmp(words[1], "--help") == 0 || strcmp(words[1], "-h") == 0)
               ? 0
               : LP_EXIT_ERROR;
}

int main(int count, char **words) {
    int threading, status = 0;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    /* Launchers give ranks a terminal of their own, even if the output goes to a file. */
    setenv("TERM", "dumb", 1);
    lp_compute_stats_table = compute_together;
    if (rank != 0) {
        pass_order_on();
        lp_os_discard_output();
    }
    if (rank == 0 || given.is_divided)
        status = run_command(count, words);
    if (rank == 0 && !given.is_divided)
        pass_order_on();
    MPI_Finalize();
    return status;
}
