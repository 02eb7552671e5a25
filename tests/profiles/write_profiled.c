/* For the viewer's tests: write_profiled FILE */
#include "profiled.h"

int main(int count, char **words) {
    if (count != 2)
        return 2;
    write_profiled_trace(words[1]);
    return 0;
}
