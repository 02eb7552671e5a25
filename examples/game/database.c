#include "database.h"

#include <lapse/lapse.h>
#include <lapse/pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static lapse_mutex lock = LAPSE_MUTEX_INITIALIZER("database");
static sqlite3 *database;
static sqlite3_stmt *select_stock, *insert_trip;

static void check(int status) {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
        return;
    fprintf(stderr, "game: %s\n", sqlite3_errmsg(database));
    exit(1);
}

static void execute(const char *sql) {
    LAPSE_ZONE_AS(zone, "execute SQL");
    lapse_zone_text(zone, sql, LAPSE_TERMINATED);
    check(sqlite3_exec(database, sql, NULL, NULL, NULL));
}

void database_open(bool has_index) {
    LAPSE_ZONE("open database");
    check(sqlite3_open(":memory:", &database));
    execute("CREATE TABLE crates(depot, amount); CREATE TABLE trips(frame, squad, depot)");
    execute("WITH RECURSIVE n(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n WHERE i < 4000) "
            "INSERT INTO crates SELECT i % 64, i * i % 97 FROM n");
    if (has_index)
        execute("CREATE INDEX crates_by_depot ON crates(depot, amount)");
    check(sqlite3_prepare_v2(database, "SELECT avg(amount) FROM crates WHERE depot = ?", -1,
                             &select_stock, NULL));
    check(
        sqlite3_prepare_v2(database, "INSERT INTO trips VALUES (?, ?, ?)", -1, &insert_trip, NULL));
    lapse_plot_configure(lapse_plot_define("SQLite memory"), LAPSE_PLOT_BYTES,
                         LAPSE_PLOT_STEP | LAPSE_PLOT_FILL, 0);
}

void database_close(void) {
    sqlite3_finalize(select_stock);
    sqlite3_finalize(insert_trip);
    check(sqlite3_close(database));
}

int database_stock_of(int depot) {
    LAPSE_ZONE_AS(zone, "query stock");
    lapse_zone_value(zone, depot);
    lapse_mutex_lock(&lock);
    sqlite3_bind_int(select_stock, 1, depot);
    check(sqlite3_step(select_stock));
    int stock = sqlite3_column_int(select_stock, 0);
    sqlite3_reset(select_stock);
    lapse_mutex_unlock(&lock);
    return stock;
}

void database_log_trip(int frame, int squad, int depot) {
    LAPSE_ZONE("log trip");
    lapse_mutex_lock(&lock);
    sqlite3_bind_int(insert_trip, 1, frame);
    sqlite3_bind_int(insert_trip, 2, squad);
    sqlite3_bind_int(insert_trip, 3, depot);
    check(sqlite3_step(insert_trip));
    sqlite3_reset(insert_trip);
    if (squad == 0)
        LAPSE_PLOT("SQLite memory", sqlite3_memory_used());
    lapse_mutex_unlock(&lock);
}

void database_autosave(void) {
    LAPSE_ZONE_COLORED("autosave", 0xC4453C);
    lapse_mutex_lock(&lock);
    LAPSE_LOCK_MARK(&lock);
    execute("DROP TABLE IF EXISTS saved");
    execute("CREATE TABLE saved AS SELECT a.rowid, count(*) FROM crates a JOIN crates b "
            "ON a.depot = b.depot AND a.amount >= b.amount GROUP BY a.rowid");
    execute("DELETE FROM trips");
    lapse_mutex_unlock(&lock);
    LAPSE_MESSAGE("Game saved");
}
