/* tracy-profiler: `lapse view` for a file, or for the program at an address. */
#include "cli/command.h"
#include "cli/tracy/programs.h"

#include <getopt.h>

extern const lp_command lp_view_command;

static const char usage[] =
    "Usage: tracy-profiler [FILE] [-a ADDRESS] [-p PORT]\n"
    "Opens Lapse's viewer in the browser, for a trace or else for the program that listens at\n"
    "ADDRESS (default 127.0.0.1) and PORT (default 8086), which it waits for.\n"
    "'lapse view --help' has more options.\n";

int lp_tracy_profiler(int count, char **words) {
    static const struct option long_options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    const char *host = LP_TRACY_HOST;
    long port = LP_TRACY_PORT;
    for (int option; (option = getopt_long(count, words, "a:p:h", long_options, NULL)) != -1;) {
        if (option == 'a')
            host = optarg;
        else if (option == 'p')
            port = lp_tracy_number("-p", optarg, 1, UINT16_MAX);
        else
            lp_tracy_exit_with_usage(usage, option == 'h');
    }
    if (count - optind > 1)
        lp_tracy_exit_with_usage(usage, false);
    lp_tracy_address address = lp_tracy_address_of(host, port);
    char *file = words[optind];
    if (file)
        return lp_command_run(&lp_view_command, 2, (char *[]){"view", file, NULL});
    return lp_command_run(&lp_view_command, 3, (char *[]){"view", "--connect", address.text, NULL});
}
