/* Finding and reading the files of a Windows program's modules. SCENARIO_PROGRAMS is the folder of
 * the programs. */
#include "client/scenario.h"
#include "support/commands.h"
#include "symbols/symbol_table.h"

#include <fcntl.h>
#include <sys/stat.h>

#define TOOLS "x86_64-w64-mingw32-"
#define SECOND_CALL                                                                    \
    "select function, line > 0 from stacks where depth = 1 and id = (select stack_id " \
    "from messages)"

static void run(const char *command) {
    expect_success("from=%s sh -c '%s'", self, command);
}

static void record_copy(const char *change) {
    run("cp $from/stacks.exe $from/liblapse.dll .");
    run(change);
    run("LAPSE_OVERWRITE=1 LAPSE_OUTPUT=" TRACE " wine stacks.exe calls");
}

TEST(names_come_from_whatever_the_file_still_has) {
    record_copy(TOOLS "strip --strip-debug stacks.exe");
    expect(SECOND_CALL, "middle,");
    expect("select count(*) > 0 from stacks where function = 'BaseThreadInitThunk'", "1");
    record_copy(TOOLS "strip stacks.exe");
    expect("select function glob 'stacks.exe+0x*' from (" SECOND_CALL ")", "1");
    record_copy(TOOLS "objcopy --only-keep-debug stacks.exe apart && " TOOLS
                      "objcopy --strip-all --add-gnu-debuglink=apart stacks.exe");
    expect(SECOND_CALL, "middle,1");
}

TEST(only_the_build_that_ran_is_used_wherever_it_is) {
    record_copy("true");
    run("mkdir kept && mv stacks.exe kept && cp $from/events.exe stacks.exe");
    process_run(&ran, LAPSE_PROGRAM " info " TRACE);
    assert_contains(ran.output, "stacks.exe has changed since it ran");
    process_run(&ran, "LAPSE_DEBUG_PATH=kept " LAPSE_PROGRAM " symbolize " TRACE);
    expect(SECOND_CALL, "middle,1");
}

/* Returns how many functions it has. */
static size_t read_functions(const char *path) {
    lp_elf_file file;
    lp_symbol_table table = {0};
    if (lp_elf_open(&file, path) != 0)
        return 0;
    assert_true(lp_symbol_table_read(&table, &file, SHT_SYMTAB));
    for (size_t i = 0; i < table.functions.count; i++)
        free(lp_symbol_table_find(&table, table.functions.ranges[i].start, &(const char *){NULL}));
    lp_symbol_table_free(&table);
    lp_elf_close(&file);
    return table.functions.count;
}

TEST(a_damaged_file_gives_at_worst_wrong_names) {
    struct stat status;
    unsigned seed = 1, readable = 0;
    run("cp $from/libin_library.dll a.dll");
    size_t whole = read_functions("a.dll");
    int fd = open("a.dll", O_RDWR);
    assert_true(whole > 10 && fstat(fd, &status) == 0);
    for (int round = 0; round < 3000; round++) {
        uint32_t before, noise = (uint32_t)rand_r(&seed) << rand_r(&seed) % 2 >> rand_r(&seed) % 32;
        off_t at = rand_r(&seed) % (round % 2 ? 1200 : status.st_size - 4);
        assert_int_equal(pread(fd, &before, 4, at) + pwrite(fd, &noise, 4, at), 8);
        readable += read_functions("a.dll") > 0;
        assert_int_equal(pwrite(fd, &before, 4, at), 4);
    }
    assert_in_range(readable, 2000, 2999);
    for (off_t size = status.st_size; size > 0; size -= 1 + size / 16) {
        assert_int_equal(ftruncate(fd, size), 0);
        assert_in_range(read_functions("a.dll"), 0, whole);
    }
    close(fd);
}
