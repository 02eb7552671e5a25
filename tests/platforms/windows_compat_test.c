/* Programs for Windows that are written for other profilers. SCENARIO_PROGRAMS is Wine and their
 * folder. */
#include "client/scenario.h"
#include "support/commands.h"

static void expect_game(void) {
    expect("select name, count(*), max(depth) from zones where name not like 'engine%' group by 1",
           "frame,3,0 | in C,4,2 | job,1,0 | step,4,1");
    expect("select distinct text from zones where name = 'frame'", "4 of 3");
    expect("select thread from zones where name = 'job'", "Wörker");
    expect("select (select count(*) from frames), count(*) from plot_points", "3,4");
    expect_no_warnings();
    assert_true(reported("info " TRACE, "complete"));
}

TEST(tracy_as_a_dll_and_inside_the_executable) {
    static const char *const programs[] = {"tracy_game.exe", "tracy_game_alone.exe"};
    for (int i = 0; i < 2; i++) {
        expect_success("LAPSE_OVERWRITE=1 LAPSE_OUTPUT=" TRACE " %s/%s", self, programs[i]);
        expect_game();
        expect("select name from zones where name like 'engine%'", "engine starts | engine ends");
    }
}

TEST(tracy_listens_from_the_start_of_its_dll) {
    int port, holder = reserve_port(&port);
    process_start(&recorded, "LAPSE_TOKEN=t TRACY_PORT=%d %s/tracy_game.exe waits", port, self);
    expect_success("LAPSE_TOKEN=t " LAPSE_PROGRAM " record -o " TRACE " --connect %d", port);
    assert_int_equal(process_wait(&recorded), 0);
    close(holder);
    assert_string_equal(recorded.error, "");
    expect_game();
    expect("select count(*) from zones where name = 'engine starts'", "1");
}

TEST(easy_profiler_dumps_its_capture) {
    expect_success("%s/easy_game.exe", self);
    expect_in("dump.prof", "select name, thread = 'Worker', count(*) from zones group by 1",
              "frame,0,3 | job,1,1");
    expect_in("dump.prof",
              "select (select count(*) from frames), (select sum(value) from plot_points), name "
              "from instants",
              "3,3,ThreadFinished");
}
