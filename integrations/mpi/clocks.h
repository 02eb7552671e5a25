/* Measures each rank's clock against rank 0's, at the start and at the end.
 *
 * A rank asks another for its time, and knows that the answer was given between the question and
 * its arrival; half of the quickest round trip is the error. The first ranks of the hosts do that
 * down a binomial tree, and then the ranks of each host, so it takes a logarithmic number of steps.
 * A rank whose clock proves to be its host's gets the same figures, and so stays exactly in step.
 */
#ifndef LAPSE_MPI_CLOCKS_H
#define LAPSE_MPI_CLOCKS_H

/* Right after MPI has started. It is collective over MPI_COMM_WORLD, whether a rank records or not,
 * and so is the second reading, which MPI_Finalize then takes by itself. */
void lp_clocks_start(void);

#endif
