#include "server/admission.h"

#include "os/tools/system.h"

#include <stdio.h>
#include <string.h>

bool lp_token_create(lp_token *token) {
    unsigned char random[LP_TOKEN_LENGTH / 2];
    if (!lp_os_fill_secret(random, sizeof random))
        return false;
    for (size_t i = 0; i < sizeof random; i++)
        (void)snprintf(token->text + 2 * i, 3, "%02x", random[i]);
    return true;
}

bool lp_token_matches(const lp_token *token, const char *given) {
    if (!given || strlen(given) != LP_TOKEN_LENGTH)
        return false;
    volatile unsigned char difference = 0; /* volatile, so that the loop is not left early */
    for (size_t i = 0; i < LP_TOKEN_LENGTH; i++)
        difference |= (unsigned char)(token->text[i] ^ given[i]);
    return difference == 0;
}

/* What follows the prefix, which may be in any case; or null. */
static const char *after(const char *text, const char *prefix) {
    size_t size = strlen(prefix);
    return text && strncasecmp(text, prefix, size) == 0 ? text + size : NULL;
}

const char *lp_bearer_of(const char *authorization) {
    return after(authorization, "Bearer ");
}

static bool is_port_or_nothing(const char *text) {
    if (*text != ':')
        return !*text;
    size_t digits = strspn(text + 1, "0123456789");
    return digits >= 1 && digits <= 5 && !text[1 + digits];
}

bool lp_host_is_loopback(const char *host) {
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *rest = after(host, names[i]);
        if (rest && is_port_or_nothing(rest))
            return true;
    }
    return false;
}

bool lp_origin_is_own(const char *origin, const char *host) {
    const char *origin_host = after(origin, "http://");
    return !origin || (origin_host && strcasecmp(origin_host, host) == 0);
}
