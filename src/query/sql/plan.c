#include "query/sql/plan.h"

/* Of a longer list of the longest rows, the index could spare little reading. */
#define MOST_RANKED_ROWS 100000

#if SQLITE_VERSION_NUMBER >= 3038000

static bool is_list(sqlite3_index_info *plan, int index) {
    return sqlite3_vtab_in(plan, index, -1);
}

static sqlite3_value *constant_of(sqlite3_index_info *plan, int index) {
    sqlite3_value *value = NULL;
    return sqlite3_vtab_rhs_value(plan, index, &value) == SQLITE_OK ? value : NULL;
}

static bool is_limit(unsigned relation) {
    return relation == SQLITE_INDEX_CONSTRAINT_LIMIT || relation == SQLITE_INDEX_CONSTRAINT_OFFSET;
}

static bool is_grouping(sqlite3_index_info *plan) {
    return sqlite3_vtab_distinct(plan) == 1;
}

#else /* It says none of this, and so does all sorting itself. */

#define is_list(plan, index) false
#define constant_of(plan, index) ((sqlite3_value *)NULL)
#define is_limit(relation) false
#define is_grouping(plan) false

#endif

static lp_plan_step step_of(unsigned relation) {
    switch (relation) {
    case SQLITE_INDEX_CONSTRAINT_EQ:
        return LP_EQUAL;
    case SQLITE_INDEX_CONSTRAINT_LT:
        return LP_LESS;
    case SQLITE_INDEX_CONSTRAINT_LE:
        return LP_AT_MOST;
    case SQLITE_INDEX_CONSTRAINT_GT:
        return LP_GREATER;
    case SQLITE_INDEX_CONSTRAINT_GE:
        return LP_AT_LEAST;
    default:
        return 0;
    }
}

/* Guesses at the parts of a table that a comparison leaves to be read, and to be given. */
typedef struct shares {
    double read, given;
} shares;

/* False if the comparison is better left to SQLite alone. */
static bool takes_comparison(const lp_table *table, sqlite3_index_info *plan, int index,
                             shares *left) {
    const struct sqlite3_index_constraint *condition = &plan->aConstraint[index];
    lp_plan_step step = step_of(condition->op);
    if (!step || !condition->usable || condition->iColumn < 0)
        return false;
    const lp_column *column = &table->columns[condition->iColumn];
    bool lower = (column->flags & LP_BOUNDS_FROM) && step != LP_LESS && step != LP_AT_MOST;
    bool upper = (column->flags & LP_BOUNDS_TO) && step != LP_GREATER && step != LP_AT_LEAST;
    double share = lower && upper ? 1e-4 : lower || upper ? 0.05 : 1;
    if (step == LP_EQUAL && (column->flags & (LP_CHOOSES_TRACK | LP_CHOOSES_NAME))) {
        if (sqlite3_stricmp(sqlite3_vtab_collation(plan, index), "BINARY") != 0)
            return false;
        share = column->flags & LP_CHOOSES_TRACK ? 0.25 : 0.05;
    }
    left->given *= share;
    left->read *= table->replays || (column->flags & LP_CHOOSES_NAME) ? 1 : share;
    /* Each value of a list would be a pass of its own, and these passes read everything. */
    return share < 1 ||
           (lp_column_cell_type(column) == LP_CELL_INTEGER && !(column->flags & LP_COSTLY) &&
            (step != LP_EQUAL || constant_of(plan, index)));
}

static void put_step(lp_buffer *steps, lp_plan_step step, int column) {
    lp_put_bytes(steps, (char[]){(char)step, (char)('A' + column)}, 2);
}

static bool is_read(const sqlite3_index_info *plan, int column) {
    return plan->colUsed >> column & 1;
}

static bool can_sort(const lp_table *table, sqlite3_index_info *plan) {
    /* SQLite does not rely on an order that comes in several passes. */
    for (int i = 0; i < plan->nConstraint; i++)
        if (plan->aConstraintUsage[i].argvIndex && is_list(plan, i))
            return false;
    for (int i = 0; i < plan->nOrderBy; i++) {
        int column = plan->aOrderBy[i].iColumn;
        lp_cell_type type =
            column < 0 ? LP_CELL_NULL : lp_column_cell_type(&table->columns[column]);
        if (type != LP_CELL_INTEGER && type != LP_CELL_TEXT)
            return false;
    }
    return plan->nOrderBy > 0 && plan->nOrderBy <= LP_MAX_SORT_KEYS && !table->is_in_memory;
}

/* Sorting takes the values of every row, also of those that a condition will then throw out. A
 * stack is sorted as its id, and costs only when it is shown. */
static bool reads_costly_values(const lp_table *table, const sqlite3_index_info *plan) {
    for (int i = 0; table->columns[i].name; i++)
        if (is_read(plan, i) && (table->columns[i].flags & LP_COSTLY) &&
            table->columns[i].type != LP_AS_STACK)
            return true;
    return false;
}

/* For `ORDER BY length DESC LIMIT n`, if the table settles all conditions. It is no more than a
 * hint, since SQLite may have conditions that it does not tell of. */
static int count_ranked_rows(const lp_table *table, sqlite3_index_info *plan) {
    if (!plan->aOrderBy[0].desc ||
        !(table->columns[plan->aOrderBy[0].iColumn].flags & LP_WITHIN_LENGTH))
        return 0;
    int64_t rows = 0;
    for (int i = 0; i < plan->nConstraint; i++) {
        if (plan->aConstraintUsage[i].argvIndex)
            continue;
        sqlite3_value *limit = is_limit(plan->aConstraint[i].op) ? constant_of(plan, i) : NULL;
        if (!limit || (uint64_t)sqlite3_value_int64(limit) > MOST_RANKED_ROWS)
            return 0;
        rows += sqlite3_value_int64(limit);
    }
    return (int)rows;
}

static void plan_order(const lp_table *table, sqlite3_index_info *plan, lp_buffer *steps) {
    plan->orderByConsumed = plan->nOrderBy == 1 && !plan->aOrderBy[0].desc &&
                            plan->aOrderBy[0].iColumn >= 0 &&
                            (table->columns[plan->aOrderBy[0].iColumn].flags & LP_IN_ORDER);
    if (plan->orderByConsumed || !can_sort(table, plan))
        return;
    plan->idxNum = count_ranked_rows(table, plan);
    plan->orderByConsumed =
        plan->idxNum || (is_grouping(plan) && !reads_costly_values(table, plan));
    for (int i = 0; plan->orderByConsumed && i < plan->nOrderBy; i++)
        put_step(steps, plan->aOrderBy[i].desc ? LP_DESCENDING : LP_ASCENDING,
                 plan->aOrderBy[i].iColumn);
}

static double rows_in(const lp_table *table, const lapse_trace *trace) {
    double rows = table->count ? (double)table->count(trace) : 0;
    for (unsigned type = table->first; !table->count && type <= table->last; type++)
        rows += (double)lapse_trace_count_events(trace, 0, (lapse_event_type)type);
    return rows + 1;
}

int lp_sql_plan(const lp_table *table, const lapse_trace *trace, bool may_collate,
                sqlite3_index_info *plan) {
    lp_buffer steps = {0};
    shares left = {1, 1};
    for (int i = 0, count = 0; i < plan->nConstraint && count < LP_MAX_COMPARISONS; i++) {
        /* SQLite 3.40 makes a list of `a = 'x' COLLATE NOCASE OR a = 'y'`, and drops the collation.
         */
        if ((may_collate && is_list(plan, i)) || !takes_comparison(table, plan, i, &left))
            continue;
        put_step(&steps, step_of(plan->aConstraint[i].op), plan->aConstraint[i].iColumn);
        plan->aConstraintUsage[i].argvIndex = ++count;
    }
    plan_order(table, plan, &steps);
    for (int i = 0; table->columns[i].name; i++)
        if (is_read(plan, i))
            put_step(&steps, LP_READ, i);
    const char *chars = lp_buffer_chars(&steps);
    plan->idxStr = steps.failed ? NULL : sqlite3_mprintf("%s", chars);
    plan->needToFreeIdxStr = 1;
    lp_buffer_free(&steps);
    double rows = rows_in(table, trace);
    plan->estimatedRows = (sqlite3_int64)(rows * left.given) + 1;
    /* The constant is what it takes to open a cursor and unpack a block. */
    plan->estimatedCost = rows * (left.read + left.given) + (table->is_in_memory ? 1 : 1000);
    return plan->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}
