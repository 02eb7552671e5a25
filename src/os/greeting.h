/* How a program finds `lapse record`, and introduces itself. */
#ifndef LAPSE_OS_GREETING_H
#define LAPSE_OS_GREETING_H

#include <stdint.h>

/* What a program sends `lapse record` with its pool. The first two fields never move. */
typedef struct lp_greeting {
    uint64_t secret;
    uint32_t version;
    uint32_t counter_kind; /* LP_COUNTER_KIND, or 0 if it reads another clock */
} lp_greeting;

/* Its value is the secret in hexadecimal, a colon, and the recorder's address. */
#define LP_RECORDER_VARIABLE "LAPSE_RECORDER"

#endif
