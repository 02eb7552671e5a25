/* msvc/game.c, and its PDB files. SCENARIO_PROGRAMS is the folder that holds its builds. */
#include "client/scenario.h"
#include "support/commands.h"

#define MESSAGES_STACK                                                                      \
    "select function, file glob '*/game.c*', line from stacks where id = (select stack_id " \
    "from messages) and function not glob '*CRTStartup' order by depth"

static void run(const char *command) {
    expect_success("from=%s sh -c '%s'", self, command);
}

static void record_copy(const char *change) {
    run("cp $from/msvc-static/c_game.exe $from/msvc-static/c_game.pdb .");
    run(change);
    run("LAPSE_OVERWRITE=1 LAPSE_OUTPUT=" TRACE " wine c_game.exe");
}

static void expect_game(const char *zones) {
    expect("select name, count(*), max(depth) from zones group by 1", zones);
    expect("select sum(value) from plot_points", "3");
    expect_no_warnings();
    assert_true(reported("info " TRACE, "complete"));
}

TEST(a_debug_build_in_c_starts_with_no_dll) {
    record_copy("true");
    expect_game("flood,1000000,0 | parse,3,0 | read,3,0");
    expect(MESSAGES_STACK, "announce,1,10 | play,1,18 | main,1,41");
}

TEST(an_optimised_build_in_cpp_uses_the_dll) {
    run("LAPSE_OUTPUT=" TRACE " wine $from/msvc-shared/cpp_game.exe");
    expect_game("flood,1000000,0 | parse,3,1 | read,3,1 | scoped,3,0");
    expect(MESSAGES_STACK, "announce,1,10 | play,1,18 | main,1,41");
}

TEST(a_crash_keeps_the_zones_and_has_its_line) {
    run("! LAPSE_OUTPUT=" TRACE " wine $from/msvc-shared/cpp_game.exe crash");
    expect("select count(*) from zones", "1000009");
    process_run(&ran, LAPSE_PROGRAM " info " TRACE);
    assert_contains(ran.output, "SIGSEGV");
    assert_contains(ran.output, "game.cpp:44");
}

TEST(only_the_pdb_of_the_build_that_ran_is_used_wherever_it_is) {
    /* The executable also names the place where it was linked. */
    record_copy("mkdir kept && mv c_game.pdb kept && cp $from/msvc-shared/cpp_game.pdb c_game.pdb "
                "&& sed -i s/msvc-static/is-not-here/ c_game.exe");
    expect("select count(*) from stacks where function in ('play', 'main')", "0");
    process_run(&ran, LAPSE_PROGRAM " symbolize -o copy.lapse " TRACE);
    assert_contains(ran.error, "c_game.pdb is of another build");
    run("LAPSE_DEBUG_PATH=kept " LAPSE_PROGRAM " symbolize " TRACE);
    expect(MESSAGES_STACK, "announce,1,10 | play,1,18 | main,1,41");
}

TEST(without_llvm_it_says_what_to_install) {
    record_copy("true");
    process_run(&ran, "PATH=/nowhere " LAPSE_PROGRAM " symbolize " TRACE);
    assert_contains(ran.error, "llvm-symbolizer");
}
