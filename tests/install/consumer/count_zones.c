#include <inttypes.h>
#include <lapse/reader.h>
#include <stdio.h>

int main(int count, char **arguments) {
    lapse_error error;
    lapse_trace *trace = lapse_trace_open(arguments[count - 1], 0, &error);
    if (!trace) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }
    printf("%" PRIu64 "\n", lapse_trace_get_info(trace)->zones);
    lapse_trace_close(trace);
    return 0;
}
