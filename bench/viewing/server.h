/* A real `lapse view`, asked over connections that stay open as a browser's do. Anything unexpected
 * ends the program with a message. */
#ifndef BENCH_VIEWING_SERVER_H
#define BENCH_VIEWING_SERVER_H

#include <stdbool.h>
#include <stdint.h>
#include <yajl/yajl_tree.h>

void start_server(const char *lapse, const char *trace);
double server_peak_bytes(void);
void stop_server(void);

typedef struct answer {
    int status;
    double seconds;
    double longest_silence; /* with neither the answer nor a change in its progress */
} answer;

/* A POST if there is a body. Only a refusal for size, status 413, is not taken as a failure. */
answer ask(const char *body, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The last answer, parsed. It lasts as long as the program. */
yajl_val last_reply(void);

yajl_val member(yajl_val object, const char *key);
int64_t number_member(yajl_val object, const char *key);

#endif
