/* Runs a program of a scenario, on a platform that has none of the tests' machinery. */
#include "client/scenario.h"

#include <fcntl.h>

void sleep_ms(int milliseconds) {
    usleep((useconds_t)milliseconds * 1000);
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

char self[1];

int main(int count, char **words) {
#ifdef _WIN32
    _fmode = _O_BINARY;
    _setmode(STDOUT_FILENO, _O_BINARY);
#endif
    REQUIRE(run_program(count, words));
    return 0;
}
