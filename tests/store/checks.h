/* Compares the store's answers for a range of time with what a model says by brute force. */
#ifndef LAPSE_TESTS_STORE_CHECKS_H
#define LAPSE_TESTS_STORE_CHECKS_H

#include "model.h"

/* Every kind of answer for the whole trace, and then for this many random ranges. */
void check_against_model(lapse_trace *trace, const model *truth, unsigned ranges);

/* For a trace that lost something: cursor, summaries and levels of detail all have the same zones,
 * and every id has a definition. Returns how many of the zones are finished. */
uint64_t check_answers_agree(lapse_trace *trace);

/* Asks for everything and reads every byte of the answers. Returns a digest of them. */
uint64_t read_everything(lapse_trace *trace, int64_t from, int64_t to);

#endif
