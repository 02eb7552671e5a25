/* Addresses in the form of BSD sockets, which all platforms share. Include the system's headers for
 * sockets first. */
#ifndef LAPSE_OS_SOCKET_NAMES_H
#define LAPSE_OS_SOCKET_NAMES_H

#include "sockets.h"

#include <string.h>

typedef union lp_socket_name {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} lp_socket_name;

static inline bool parse_numeric_host(const char *text, lp_os_address *address) {
    memset(address->host, 0, sizeof address->host);
    address->is_ipv6 = strchr(text, ':') != NULL;
    return inet_pton(address->is_ipv6 ? AF_INET6 : AF_INET, text, address->host) == 1;
}

static inline socklen_t name_of_address(const lp_os_address *address, lp_socket_name *name) {
    memset(name, 0, sizeof *name);
    if (address->is_ipv6) {
        name->v6.sin6_family = AF_INET6;
        name->v6.sin6_port = htons(address->port);
        memcpy(&name->v6.sin6_addr, address->host, sizeof name->v6.sin6_addr);
        return sizeof name->v6;
    }
    name->v4.sin_family = AF_INET;
    name->v4.sin_port = htons(address->port);
    memcpy(&name->v4.sin_addr, address->host, sizeof name->v4.sin_addr);
    return sizeof name->v4;
}

static inline uint16_t port_of_name(const lp_socket_name *name) {
    return name->any.sa_family == AF_INET6 ? name->v6.sin6_port : name->v4.sin_port;
}

#endif
