/* Who may talk to the server.
 *
 * Other users of the machine can reach a loopback port, and so can any web page in the user's
 * browser. The token keeps both out. The checks of Host and Origin turn away a page that has had
 * its own name pointed at loopback, or that asks from another origin, before the token matters. */
#ifndef LAPSE_SERVER_ADMISSION_H
#define LAPSE_SERVER_ADMISSION_H

#include <stdbool.h>

#define LP_TOKEN_LENGTH 32

typedef struct lp_token {
    char text[LP_TOKEN_LENGTH + 1];
} lp_token;

/* 128 random bits in hexadecimal. False, with errno set, if the system has none to give. */
bool lp_token_create(lp_token *token);
/* Takes the same time wherever the two differ. `given` may be null. */
bool lp_token_matches(const lp_token *token, const char *given);
/* What follows "Bearer " in an Authorization header, or null. */
const char *lp_bearer_of(const char *authorization);

/* Any port will do, since that of an SSH tunnel need not be the server's. */
bool lp_host_is_loopback(const char *host);
/* Browsers send no Origin when a page reads from its own server, so null is accepted. */
bool lp_origin_is_own(const char *origin, const char *host);

#endif
