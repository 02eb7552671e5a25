#include "support.h"

#include "query/sql/query.h"
#include "query/sql/row_sorter.h"
#include "query/table.h"

#include <sys/stat.h>

TEST(every_table_has_its_rows) {
    static const char *const cases[][2] = {
        {"SELECT * FROM zones WHERE value", "job "
                                            "\"7\";x|0|100|1|Main|a\nb\xff|100|100|-7|job|update|-|"
                                            "test.c|1|1193046|0|0|8|4|3|-|-|-|-|-|-|-|-|-|0|7"},
        {"SELECT name, thread, self_ns, unfinished, repaired FROM zones WHERE start_ns > 0 ORDER "
         "BY start_ns",
         "job|main|10|0|0; request|-|450|0|0; job|worker|450|0|0; update|Main|240|0|0; "
         "job|task|10|0|0; job|Main|50|0|1; update|Main|400|1|0"},
        {"SELECT name, start_ns, duration_ns, number, startup FROM frames",
         "main|0|300|0|1; main|300|300|1|0"},
        {"SELECT time_ns, text, severity, color, thread, zone FROM messages",
         "150|hello|info|-|Main|update; 500|late|error|255|Main|update"},
        {"SELECT name, time_ns FROM instants", "tick|510"},
        {"SELECT name, time_ns, value, type FROM plot_points",
         "load|10|1.5|double; load|330|-3|int32; load|340|-|float; state|350|idle|string; "
         "state|360|[-1, 2]|int16[]"},
        {"SELECT value ->> 1 FROM plot_points WHERE type = 'int16[]'", "2"},
        {"SELECT name, thread, wait_ns, hold_ns, address, outcome, held_at, behind_thread FROM "
         "lock_holds",
         "queue|Main|0|40|64|released|push (test.c:1)|-; queue|worker|30|20|64|released|-|Main"},
        {"SELECT kind FROM lock_events", "obtain; mark; give_up; wait; release; obtain; release"},
        {"SELECT pool, address, size, freed_ns, time_ns, freed_thread FROM allocations",
         "default|4096|100|380|330|worker; default|8192|50|-|340|-"},
        {"SELECT kind, address FROM memory_events", "allocate|4096; allocate|8192; free|4096"},
        {"SELECT flow, kind, thread FROM flow_events", "9|begin|Main; 9|step|worker; 9|end|worker"},
        {"SELECT kind, thread, lost_zones, lost_events, signal, address, text FROM state_events "
         "WHERE time_ns IN (720, 800, 1000)",
         "gap|worker|4|2|-|-|-; suspend|-|-|-|-|-|-; crash|Main|-|-|11|16|update"},
        {"SELECT name, parent, count, total_ns, thread FROM discards", "spin|update|1|10|Main"},
        {"SELECT count(time_ns || thread || function) FROM samples", "0"},
        {"SELECT count(thread || out_ns || in_ns) FROM switches", "0"},
        {"SELECT t.name, kind, main, zones, pid FROM threads t JOIN processes p ON p.id = "
         "process_id ORDER BY t.id",
         "main|thread|1|1|78; Main|thread|1|4|77; worker|thread|0|1|77; task|fiber|0|1|77; "
         "-|lane|0|1|77"},
        {"SELECT name, value FROM properties", "start_unix_ns|5000"},
        {"SELECT name FROM sites WHERE id IN (-1, 0, 3, 8, 1e99)", "job"},
        {"SELECT f.name, p.name, format, l.name, m.name FROM frame_sets f, plots p, locks l, "
         "memory_pools m",
         "main|load|number|queue|default; main|state|number|queue|default"},
        {"SELECT * FROM warnings WHERE count = 3", "misnested|3|Something was."},
        {"SELECT * FROM schema WHERE table_name = 'switches' LIMIT 1 OFFSET 1",
         "switches|out_ns|INTEGER|ns since the start|when it left"},
        {"SELECT count(*) FROM schema WHERE meaning IS NULL OR (column_name GLOB '*_ns') != "
         "(ifnull(unit, '') GLOB 'ns*')",
         "0"},
        {"SELECT count(*) FROM pragma_table_info('samples'); -- a comment", "16"},
        {"SELECT f.number, count(*) FROM frames f JOIN zones z ON z.start_ns >= f.start_ns AND "
         "z.end_ns <= f.end_ns GROUP BY 1",
         "0|3; 1|3"}};
    lapse_trace *trace = build_everything();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_rows(trace, cases[i][0], cases[i][1]);
    lapse_trace_close(trace);
}

TEST(the_manual_has_the_tables_of_the_code) {
    lp_buffer manual = read_bytes(HERE "/../../docs/sql.md");
    size_t count = 0, listed = 0;
    for (const lp_table *table; (table = lp_table_at(count)); count++) {
        lp_buffer line = {0};
        lp_put_format(&line, "\n| `%s` | %s | ", table->name, table->meaning);
        for (const lp_column *column = table->columns; column->name; column++)
            lp_put_format(&line, "`%s`%s", column->name, column[1].name ? ", " : " |\n");
        if (!strstr(lp_buffer_chars(&manual), lp_buffer_chars(&line)))
            fail_msg("docs/sql.md lacks the line%s", lp_buffer_chars(&line));
        lp_buffer_free(&line);
    }
    for (const char *at = lp_buffer_chars(&manual); (at = strstr(at, "` |\n")); at++)
        listed++;
    assert_int_equal(listed, count);
    lp_buffer_free(&manual);
}

static void put_random_condition(lp_buffer *sql, const lp_table *table, uint64_t *seed,
                                 unsigned span) {
    static const char *const relations[] = {"=", "<", "<=", ">", ">="};
    static const char *const texts[] = {"'t1'",      "'z1'",  "'z7'",   "'worker'",
                                        "'Main'",    "'job'", "'load'", "'queue'",
                                        "'default'", "1002",  "'main'", "'MAIN' COLLATE NOCASE",
                                        "NULL",      "''"};
    static const char *const odd_numbers[] = {"NULL",
                                              "'7'",
                                              "'7.5'",
                                              "' 2 '",
                                              "'x'",
                                              "x'31'",
                                              "3.0",
                                              "-0.5",
                                              "1e30",
                                              "-1e30",
                                              "0x7fffffffffffffff"};
    const lp_column *pushed[LP_MAX_SQL_COLUMNS];
    unsigned count = 0;
    for (const lp_column *column = table->columns; column->name; column++)
        if (column->flags & (LP_BOUNDS | LP_CHOOSES_TRACK | LP_CHOOSES_NAME | LP_WITHIN_LENGTH) ||
            (lp_column_cell_type(column) == LP_CELL_INTEGER && random_below(seed, 8) == 0))
            pushed[count++] = column;
    const lp_column *column = pushed[random_below(seed, count)];
    if (lp_column_cell_type(column) == LP_CELL_TEXT)
        lp_put_format(sql, "%s = %s", column->name,
                      texts[random_below(seed, sizeof texts / sizeof *texts)]);
    else if (random_below(seed, 6) == 0)
        lp_put_format(sql, "%s %s %s", column->name, relations[random_below(seed, 5)],
                      odd_numbers[random_below(seed, sizeof odd_numbers / sizeof *odd_numbers)]);
    else if (column->flags & LP_CHOOSES_TRACK)
        lp_put_format(sql, "%s IN (%u, '%u')", column->name, random_below(seed, 6),
                      random_below(seed, 6));
    else
        lp_put_format(sql, "%s %s %u%s", column->name, relations[random_below(seed, 5)],
                      column->type == LP_AS_TIME ? random_below(seed, span) / 10 * 10
                                                 : random_below(seed, 16),
                      random_below(seed, 4) ? "" : ".5");
}

/* A materialised copy of a table is out of reach of what is pushed down. */
static void compare_with_plain_scans(lapse_trace *trace, unsigned span, int rounds) {
    uint64_t seed = span;
    const lp_table *tables[64];
    unsigned count = 0;
    for (size_t i = 0; lp_table_at(i); i++)
        if (lp_column_named(lp_table_at(i)->columns, "thread") ||
            lp_column_named(lp_table_at(i)->columns, "id"))
            tables[count++] = lp_table_at(i);
    int with_rows = 0;
    for (int round = 0; round < rounds; round++) {
        const lp_table *table = tables[round % 2 ? random_below(&seed, count) : 0];
        lp_buffer where = {0}, sql = {0};
        for (unsigned left = 1 + random_below(&seed, 3); left > 0; left--) {
            put_random_condition(&where, table, &seed, span);
            lp_put_chars(&where, left == 1 ? "" : random_below(&seed, 3) ? " AND " : " OR ");
        }
        lp_put_format(&sql,
                      "WITH copy AS MATERIALIZED (SELECT * FROM %s LIMIT -1) SELECT (SELECT "
                      "count(*) FROM copy WHERE %s) AS n, "
                      "(SELECT count(*) FROM %s WHERE %s) AS m",
                      table->name, lp_buffer_chars(&where), table->name, lp_buffer_chars(&where));
        const char *counts = rows(trace, lp_buffer_chars(&sql)), *bar = strchr(counts, '|');
        if (!bar || strlen(bar + 1) != (size_t)(bar - counts) ||
            strncmp(counts, bar + 1, strlen(bar + 1)) != 0)
            fail_msg("%s gave %s", lp_buffer_chars(&sql), counts);
        with_rows += *counts != '0';
        lp_buffer_free(&where);
        lp_buffer_free(&sql);
    }
    assert_true(with_rows > rounds / 8);
    lapse_trace_close(trace);
}

TEST(one_of_several_alternatives_keeps_its_collation) {
    lapse_trace *trace = build_everything();
    assert_string_equal(rows(trace, "SELECT count(*) > 0 FROM zones WHERE thread = 'MAIN' COLLATE "
                                    "NOCASE OR thread = 'none'"),
                        "1");
    lapse_trace_close(trace);
}

TEST(pushing_down_changes_no_answer) {
    compare_with_plain_scans(build_everything(), 800, 1000);
    compare_with_plain_scans(build_random("random.lapse", 6, 2000), 3000, 200);
}

/* The statement has @ before each column that it sorts by. As a plus sign that makes an expression,
 * which SQLite has to sort itself. Returns whether there are rows. */
static bool compare_with_own_sorting(lapse_trace *trace, const char *pattern) {
    char *sql[2] = {strdup(pattern), strdup(pattern)};
    for (size_t i = 0; pattern[i]; i++)
        if (pattern[i] == '@')
            sql[0][i] = ' ', sql[1][i] = '+';
    const char *found = rows(trace, sql[0]), *expected = rows(trace, sql[1]);
    if (strcmp(found, expected) != 0 || strstr(found, "error: "))
        fail_msg("%s\n%.300s\n%.300s", pattern, found, expected);
    free(sql[0]);
    free(sql[1]);
    return *found;
}

static const char *any_column(const lp_table *table, uint64_t *seed) {
    unsigned count = 0;
    while (table->columns[count].name)
        count++;
    return table
        ->columns[random_below(seed, 2) ? random_below(seed, LP_MIN(count, 6))
                                        : random_below(seed, count)]
        .name;
}

/* With so little memory, a sort is a merge of many runs. */
static void vary_sorting_memory(uint64_t *seed) {
    lp_row_sorter_memory = random_below(seed, 2) ? 32 << 20 : 1 + random_below(seed, 20000);
}

static void compare_groupings(lapse_trace *trace, unsigned span, int rounds) {
    uint64_t seed = span;
    unsigned tables = 0;
    while (lp_table_at(tables))
        tables++;
    int with_rows = 0;
    for (int round = 0; round < rounds; round++) {
        const lp_table *table = lp_table_at(round % 2 ? random_below(&seed, tables) : 0);
        const char *first = any_column(table, &seed), *second = any_column(table, &seed);
        lp_buffer sql = {0};
        lp_put_format(&sql, "SELECT %s, count(*), group_concat(quote(%s)), max(%s) FROM %s", first,
                      any_column(table, &seed), second, table->name);
        if (lp_column_named(table->columns, "thread") && random_below(&seed, 2)) {
            lp_put_chars(&sql, " WHERE ");
            put_random_condition(&sql, table, &seed, span);
        }
        lp_put_format(&sql, " GROUP BY @%s", first);
        if (random_below(&seed, 2))
            lp_put_format(&sql, ", @%s", second);
        else if (random_below(&seed, 2)) /* SQLite then groups in descending order */
            lp_put_chars(&sql, " ORDER BY 2 DESC");
        vary_sorting_memory(&seed);
        with_rows += compare_with_own_sorting(trace, lp_buffer_chars(&sql));
        lp_buffer_free(&sql);
    }
    assert_true(with_rows > rounds / 3);
    lapse_trace_close(trace);
}

TEST(grouping_in_the_table_changes_no_answer) {
    compare_groupings(build_everything(), 800, 600);
    compare_groupings(build_random("random.lapse", 6, 2000), 3000, 100);
    lapse_trace *trace = build_random("random.lapse", 9, 40000);
    lp_row_sorter_memory = 100000; /* and runs that are longer than what is read at once */
    compare_with_own_sorting(
        trace, "SELECT name, sum(self_ns), group_concat(text || end_ns) FROM zones GROUP BY @name");
    compare_with_own_sorting(
        trace, "SELECT z.name, count(*), sum(z.self_ns) FROM sites s RIGHT JOIN zones z "
               "ON z.site_id = s.id AND s.name < 'z2' GROUP BY @z.name");
    compare_with_own_sorting(trace,
                             "SELECT z.name, count(*) FROM messages m JOIN zones z ON z.end_ns "
                             "BETWEEN time_ns AND time_ns + 50 GROUP BY @z.name");
    lapse_trace_close(trace);
}

/* Crowds of short zones, which get levels of detail, and a few longer ones of a few lengths. The
 * clock gains `drift` nanoseconds in a second, and the last zone is unfinished. */
static void write_crowds(const char *path, uint64_t seed, int drift) {
    trace_builder *builder = trace_builder_create(path);
    trace_builder_set_block_steps(builder, 600);
    lapse_id owner = trace_builder_process(builder, path, 1);
    char reading[64];
    snprintf(reading, sizeof reading, "%d 1000000000 5", 1000000000 + drift);
    ADD_DEFINITION(builder, PROPERTY, .parent = owner, .name = LP_CLOCK_READING_PROPERTY,
                   .detail = "0 0 5");
    ADD_DEFINITION(builder, PROPERTY, .parent = owner, .name = LP_CLOCK_READING_PROPERTY,
                   .detail = reading);
    lapse_id thread = trace_builder_thread(builder, "t1");
    const lapse_id sites[] = {trace_builder_site(builder, "z1"), trace_builder_site(builder, "z7")};
    int64_t now = 0;
    for (int i = 0; i < 1500; i++) {
        trace_builder_begin(builder, thread, sites[i % 2], now);
        for (int k = 0; k < 4; k++) {
            int64_t length = random_below(&seed, 500) ? 1 + random_below(&seed, 5)
                                                      : 1000 * (1 + random_below(&seed, 4));
            trace_builder_zone(builder, thread, sites[k % 2], now, now + length);
            now += length;
        }
        trace_builder_end(builder, thread, now += random_below(&seed, 3));
    }
    trace_builder_begin(builder, thread, sites[0], now);
    trace_builder_close(builder, true);
}

TEST(the_longest_zones_from_the_index_are_those_of_a_scan) {
    static const char *const lengths[] = {"duration_ns", "self_ns"};
    static const char *const ties[] = {"", "", ", @start_ns DESC", ", @name, @thread_id DESC"};
    /* SQLite does not tell the table of the first, and may still tell it the limit. */
    static const char *const conditions[] = {"self_ns < duration_ns", "depth = 1", "name != 'z1'",
                                             "1"};
    mkdir("crowds", 0777);
    write_crowds("crowds/0.lapse", 1, 0);
    write_crowds("crowds/1.lapse", 2, -900000);
    write_crowds("crowds/2.lapse", 3, 900000);
    lapse_trace *trace = open_trace("crowds");
    uint64_t seed = 5;
    int with_rows = 0;
    for (int round = 0; round < 120; round++) {
        const char *length = lengths[random_below(&seed, 2)];
        lp_buffer sql = {0};
        lp_put_format(&sql, "SELECT %s, name, start_ns, thread_id, %s FROM zones", length,
                      any_column(lp_table_at(0), &seed));
        if (round % 4 == 1) {
            lp_put_chars(&sql, " WHERE ");
            put_random_condition(&sql, lp_table_at(0), &seed, 60000);
        } else if (round % 4 == 2) {
            lp_put_format(&sql, " WHERE %s", conditions[random_below(&seed, 4)]);
        }
        if (round % 4 == 3)
            lp_put_format(&sql, " WHERE @%s >= %u", length,
                          1000 * (1 + random_below(&seed, 4)) + random_below(&seed, 9) - 4);
        else
            lp_put_format(&sql, " ORDER BY @%s DESC%s LIMIT %u OFFSET %u", length,
                          ties[random_below(&seed, 4)],
                          1 + random_below(&seed, round % 3 ? 12 : 200), random_below(&seed, 3));
        vary_sorting_memory(&seed);
        with_rows += compare_with_own_sorting(trace, lp_buffer_chars(&sql));
        lp_buffer_free(&sql);
    }
    assert_true(with_rows > 90);
    lapse_trace_close(trace);
}

static lapse_trace *open_damaged(const char *path) {
    lp_buffer file = read_bytes(path);
    file.bytes[file.size / 4] ^= 1; /* in an early block of the first thread */
    write_bytes(path, file.bytes, file.size);
    lp_buffer_free(&file);
    lapse_error error;
    return lapse_trace_open(path, LP_OPEN_LAZILY, &error);
}

TEST(long_zones_and_keys_that_match_nothing_need_few_blocks) {
    trace_builder *builder = trace_builder_create("damaged.lapse");
    trace_builder_set_block_steps(builder, 1000);
    lapse_id thread = trace_builder_thread(builder, "main"),
             site = trace_builder_site(builder, "z");
    uint64_t seed = 1;
    for (int64_t i = 0, now = 0; i < 32000; i++) {
        int64_t length = i == 10 ? 900 : i == 31000 ? 901 : 1 + random_below(&seed, 50);
        trace_builder_zone(builder, thread, site, now, now + length);
        now += length;
    }
    trace_builder_close(builder, true);
    lapse_trace *trace = open_damaged("damaged.lapse");
    assert_rows(trace, "SELECT duration_ns FROM zones ORDER BY 1 DESC LIMIT 1", "901");
    assert_rows(trace, "SELECT duration_ns FROM zones WHERE self_ns > 100", "900; 901");
    assert_rows(
        trace,
        "WITH keys(key) AS (VALUES (NULL), ('text'), (x'00'), (0.5)) SELECT count(*) FROM keys "
        "CROSS JOIN zones ON start_ns = key",
        "0");
    static const char *const joins[] = {"thread =", "name =", "thread_id =", "end_ns >",
                                        "start_ns <"};
    for (size_t i = 0; i < sizeof joins / sizeof *joins; i++) {
        char sql[160];
        snprintf(sql, sizeof sql,
                 "WITH keys(key) AS (VALUES (NULL), (NULL)) SELECT count(*) FROM keys CROSS JOIN "
                 "zones ON %s key",
                 joins[i]);
        assert_rows(trace, sql, "0");
    }
    assert_true(lapse_trace_get_info(trace)->complete);
    assert_rows(trace, "SELECT count(*) > 0 FROM zones", "1");
    assert_false(lapse_trace_get_info(trace)->complete);
    lapse_trace_close(trace);
}

TEST(a_narrow_query_reads_few_blocks) {
    lapse_trace_close(build_random("damaged.lapse", 7, 40000));
    lapse_trace *trace = open_damaged("damaged.lapse");
    assert_rows(trace, "SELECT count(*) > 0 FROM zones WHERE thread = 't1'", "1");
    assert_rows(trace, "SELECT count(*) > 0 FROM zones WHERE start_ns BETWEEN 10 AND 100", "1");
    assert_true(lapse_trace_get_info(trace)->complete);
    assert_rows(trace, "SELECT count(*) > 0 FROM zones", "1");
    assert_false(lapse_trace_get_info(trace)->complete);
    lapse_trace_close(trace);
}

TEST(nothing_can_be_written) {
    static const char *const statements[] = {"DELETE FROM zones",
                                             "UPDATE zones SET name = 1",
                                             "INSERT INTO messages(text) VALUES (1)",
                                             "DROP TABLE zones",
                                             "CREATE TABLE t(a)",
                                             "CREATE TEMP TABLE t AS SELECT 1",
                                             "CREATE VIRTUAL TABLE t USING fts5(a)",
                                             "ATTACH 'written' AS other",
                                             "VACUUM INTO 'written'",
                                             "VACUUM",
                                             "PRAGMA temp_store_directory = '.'",
                                             "PRAGMA writable_schema = 1",
                                             "UPDATE sqlite_master SET sql = ''",
                                             "SELECT load_extension('written')",
                                             "SELECT fts3_tokenizer('simple')",
                                             "SELECT writefile('written', 1)",
                                             "SELECT 1; VACUUM INTO 'written'",
                                             "BEGIN",
                                             "ANALYZE"};
    lapse_trace *trace = build_everything();
    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++)
        assert_contains(rows(trace, statements[i]), "error: ");
    assert_rows(trace, "ATTACH 'written' AS other",
                "error: a query may only read the trace; use SELECT");
    shell(0, "test ! -e written");
    lapse_trace_close(trace);
}

TEST(mistakes_are_explained) {
    lapse_trace *trace = build_everything();
    assert_contains(rows(trace, "SELECT * FROM zone"),
                    "no such table: zone; the tables are zones, discards");
    assert_contains(rows(trace, "SELECT duration FROM zones"),
                    "no such column: duration; SELECT * FROM schema");
    assert_contains(rows(trace, "SELEC 1"), "near \"SELEC\": syntax error");
    assert_rows(trace, " -- nothing", "error: the query is empty");
    assert_contains(rows(trace, "SELECT 1; SELECT 2"), "one statement");
    assert_contains(rows(trace, "SELECT zeroblob(1e9)"), "too big");
    lapse_trace_close(trace);
}

static bool after_a_while(void *calls) {
    return ++*(int *)calls >= 2;
}

TEST(a_query_can_be_cancelled) {
    static const char *const queries[] = {
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
        "SELECT * FROM zones WHERE name = 'none'", "SELECT name, count(*) FROM zones GROUP BY 1"};
    lapse_trace *trace = build_random("long.lapse", 8, 80000);
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++) {
        int calls = 0;
        lapse_error error;
        lp_query *query = lp_query_open(trace, queries[i], after_a_while, &calls, &error);
        assert_int_equal(lp_query_next(query, &error), LP_QUERY_CANCELLED);
        lp_query_close(query);
    }
    lapse_trace_close(trace);
}
