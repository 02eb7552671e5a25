/* Writes the trace that fixture.h describes, for the browser tests and for trying the viewer. */
#include "fixture.h"

#include <stdio.h>
#include <string.h>

int main(int count, char **words) {
    const char *variant = count == 3 ? words[2] : "";
    fixture_options options = {.far = strcmp(variant, "far") == 0,
                               .faster = strcmp(variant, "faster") == 0};
    if (count != 2 && !options.far && !options.faster) {
        (void)fputs("usage: write_fixture FILE [far|faster]\n", stderr);
        return 2;
    }
    write_fixture(words[1], options);
    return 0;
}
