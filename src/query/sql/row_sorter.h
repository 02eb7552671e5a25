/* Sorts the rows of a table by a few columns, in bounded memory, and quickly where many share a
 * key.
 *
 * SQLite's own sorter compares and moves whole rows with their names spelled out. Here a row is
 * appended to its key's list, found by hashing, with ids in place of names; only the distinct keys
 * are sorted. When memory is full the lists go to a spill as a sorted run, and the runs are merged.
 * Rows with equal keys keep their order. */
#ifndef LAPSE_QUERY_SQL_ROW_SORTER_H
#define LAPSE_QUERY_SQL_ROW_SORTER_H

#include "query/sql/plan.h"

typedef struct lp_row_sorter lp_row_sorter;

/* How much a sorter holds before it spills. Only tests change it. */
extern size_t lp_row_sorter_memory;

/* `steps` are those of a plan after its comparisons. The keys must be integers or text. Here and
 * below, null or false says that memory ran out or the spill could not be read. */
lp_row_sorter *lp_row_sorter_create(const lp_column *columns, const char *steps,
                                    lp_cell_context *context);
void lp_row_sorter_destroy(lp_row_sorter *sorter);

bool lp_row_sorter_add(lp_row_sorter *sorter, const void *row);
bool lp_row_sorter_finish(lp_row_sorter *sorter);

/* After finishing: moves to the first row, and then to the next. */
bool lp_row_sorter_next(lp_row_sorter *sorter, bool *has_row);
/* Of that row, for a column that the steps name. */
lp_cell lp_row_sorter_cell(const lp_row_sorter *sorter, int column);

#endif
