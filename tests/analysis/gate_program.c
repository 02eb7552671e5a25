/* gate_program MICROSECONDS: for LAPSE_CLOCK=manual. "solve" takes that long, and it prints that.
 */
#include <lapse/lapse.h>

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    if (count != 2)
        return 2;
    puts(arguments[1]);
    for (int frame = 0; frame < 100; frame++) {
        LAPSE_BEGIN(phase, "solve");
        lapse_detail_advance_clock(strtol(arguments[1], NULL, 10) * 1000);
        LAPSE_NEXT(phase, "draw");
        lapse_detail_advance_clock(200000);
        LAPSE_NEXT(phase, "audio");
        lapse_detail_advance_clock(50000);
        LAPSE_END(phase);
        LAPSE_FRAME();
    }
    return 0;
}
