/* Heat flow in a plate with a hot edge, by Jacobi iteration: MPI across strips of rows, OpenMP
 * within a strip.
 *
 *     mpirun -n 4 lapse record -o run.lapse --mpi --openmp -- ./stencil [STEPS [ROWS]]
 *     lapse imbalance run.lapse
 *
 * The imbalance is deliberate. The strips are equal, but a band of the plate is an alloy whose
 * conductivity depends on its temperature, which costs far more to work out. It lies in the lower
 * half of rank 1's strip, so the report names that rank and its last thread. */
#include <lapse/lapse.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COLUMNS = 512,
    ALLOY_RANK = 1,
    ALLOY_TERMS = 6,
    STEPS_PER_CHECK = 10
};

/* Rows 0 and rows + 1 are copies of the neighbours' edges. */
typedef struct strip {
    int rank, above, below, rows;
    double (*now)[COLUMNS], (*next)[COLUMNS];
} strip;

static void exchange_edges(strip *own) {
    LAPSE_ZONE("exchange edges");
    MPI_Request requests[4];
    MPI_Irecv(own->now[0], COLUMNS, MPI_DOUBLE, own->above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(own->now[own->rows + 1], COLUMNS, MPI_DOUBLE, own->below, 1, MPI_COMM_WORLD,
              &requests[1]);
    MPI_Isend(own->now[own->rows], COLUMNS, MPI_DOUBLE, own->below, 0, MPI_COMM_WORLD,
              &requests[2]);
    MPI_Isend(own->now[1], COLUMNS, MPI_DOUBLE, own->above, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static double alloy_conductivity(double temperature) {
    double sum = 0;
    for (int term = 1; term <= ALLOY_TERMS; term++)
        sum += exp(-term / (1 + temperature));
    return 1 / (1 + sum);
}

/* Returns the largest change. */
static double relax_row(const strip *own, int row) {
    int is_alloy = own->rank == ALLOY_RANK && row > own->rows / 2;
    double largest = 0;
    for (int column = 1; column < COLUMNS - 1; column++) {
        double here = own->now[row][column];
        double around = (own->now[row - 1][column] + own->now[row + 1][column] +
                         own->now[row][column - 1] + own->now[row][column + 1]) /
                        4;
        double change = (around - here) * (is_alloy ? alloy_conductivity(here) : 1);
        own->next[row][column] = here + change;
        largest = fabs(change) > largest ? fabs(change) : largest;
    }
    return largest;
}

static double relax(strip *own) {
    LAPSE_ZONE("relax");
    double largest = 0;
#pragma omp parallel for schedule(static) reduction(max : largest)
    for (int row = 1; row <= own->rows; row++)
        largest = fmax(largest, relax_row(own, row));
    double(*old)[COLUMNS] = own->now;
    own->now = own->next;
    own->next = old;
    return largest;
}

static strip make_strip(int rows) {
    strip own = {.rows = rows};
    int ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &own.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    own.above = own.rank > 0 ? own.rank - 1 : MPI_PROC_NULL;
    own.below = own.rank + 1 < ranks ? own.rank + 1 : MPI_PROC_NULL;
    own.now = calloc((size_t)rows + 2, sizeof *own.now);
    own.next = calloc((size_t)rows + 2, sizeof *own.next);
    if (!own.now || !own.next) {
        (void)fputs("stencil: out of memory\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 1);
        exit(1);
    }
    for (int row = 0; row < rows + 2; row++)
        own.now[row][0] = own.next[row][0] = 100;
    return own;
}

int main(int count, char **words) {
    int threading;
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &threading);
    long steps = count > 1 ? strtol(words[1], NULL, 10) : 600;
    long rows = count > 2 ? strtol(words[2], NULL, 10) : 256;
    if (steps < 1 || rows < 1 || rows > 1000000) {
        (void)fputs("usage: stencil [STEPS [ROWS]]\n", stderr);
        MPI_Finalize();
        return 2;
    }
    strip own = make_strip((int)rows);
    double change = 0;
    LAPSE_FRAME(); /* frame 0 is the start-up, so frame N is step N */
    for (long step = 1; step <= steps; step++) {
        exchange_edges(&own);
        change = relax(&own);
        if (step % STEPS_PER_CHECK == 0 || step == steps)
            MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        LAPSE_FRAME();
    }
    if (own.rank == 0)
        printf("after %ld steps the largest change is %.6f\n", steps, change);
    free(own.now);
    free(own.next);
    MPI_Finalize();
    return 0;
}
