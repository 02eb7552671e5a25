/* TCP sockets on Windows. A socket has 32 significant bits, so it fits where a descriptor goes. */
#include "../sockets.h"
#include "windows.h"

#include <ws2tcpip.h>

#include "../socket_names.h"

#include <iphlpapi.h>
#include <limits.h>
#include <stdlib.h>

static SOCKET socket_of(const lp_os_handle *handle) {
    return (SOCKET)(intptr_t)handle->descriptor;
}

static int last_socket_error(void) {
    switch (WSAGetLastError()) {
    case WSAEWOULDBLOCK:
    case WSAEINTR:
        return EAGAIN;
    case WSAENOTSOCK:
    case WSANOTINITIALISED:
        return EBADF;
    case WSAEADDRINUSE:
    case WSAEACCES: /* someone has the port to themselves */
        return EADDRINUSE;
    case WSAEADDRNOTAVAIL:
    case WSAEAFNOSUPPORT:
        return EADDRNOTAVAIL;
    case WSAEMFILE:
    case WSAENOBUFS:
        return ENOMEM;
    default:
        return EIO;
    }
}

const char *lp_os_socket_error_text(int error) {
    return error == EADDRINUSE      ? "Address already in use"
           : error == EADDRNOTAVAIL ? "Cannot assign requested address"
                                    : strerror(error);
}

bool lp_os_parse_host(const char *text, lp_os_address *address) {
    LP_KEEP_ERRORS;
    return parse_numeric_host(text, address);
}

static void switch_socket_option_on(SOCKET socket, int level, int option) {
    const BOOL on = TRUE;
    setsockopt(socket, level, option, (const char *)&on, sizeof on);
}

/* An accepted socket takes over from this one that it neither blocks nor goes to children. */
int lp_os_listen(lp_os_handle *listening_socket, lp_os_address *address) {
    LP_KEEP_ERRORS;
    WSADATA about;
    if (WSAStartup(MAKEWORD(2, 2), &about))
        return EIO;
    lp_socket_name name;
    int size = (int)name_of_address(address, &name);
    SOCKET made = WSASocketW(name.any.sa_family, SOCK_STREAM, 0, NULL, 0,
                             WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    if (made == INVALID_SOCKET)
        return last_socket_error();
    u_long never_blocks = 1;
    /* Otherwise another program could bind the same port, and be shown a reader's token. */
    switch_socket_option_on(made, SOL_SOCKET, SO_EXCLUSIVEADDRUSE);
    if (ioctlsocket(made, FIONBIO, &never_blocks) || bind(made, &name.any, size) ||
        listen(made, 128) || getsockname(made, &name.any, &size)) {
        int error = last_socket_error();
        closesocket(made);
        return error;
    }
    address->port = ntohs(port_of_name(&name));
    listening_socket->descriptor = (int)made;
    return 0;
}

int lp_os_accept(const lp_os_handle *listening_socket, lp_os_handle *link) {
    LP_KEEP_ERRORS;
    SOCKET accepted = accept(socket_of(listening_socket), NULL, NULL);
    if (accepted == INVALID_SOCKET)
        return last_socket_error();
    SetHandleInformation((HANDLE)accepted, HANDLE_FLAG_INHERIT, 0);
    switch_socket_option_on(accepted, IPPROTO_TCP, TCP_NODELAY);
    link->descriptor = (int)accepted;
    return 0;
}

typedef DWORD WINAPI lp_get_tcp_table(void *, DWORD *, BOOL, ULONG, TCP_TABLE_CLASS, ULONG);

/* The table may grow between the call that tells its size and the one that fills it. */
static void *read_connections(int family) {
    lp_get_tcp_table *get = NULL;
    if (LoadLibraryExW(L"iphlpapi.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32))
        get = (lp_get_tcp_table *)lp_windows_function(L"iphlpapi.dll", "GetExtendedTcpTable");
    DWORD size = 16 << 10;
    for (int attempt = 0; get && attempt < 4; attempt++, size *= 2) {
        void *table = malloc(size);
        if (table &&
            get(table, &size, FALSE, (ULONG)family, TCP_TABLE_OWNER_PID_CONNECTIONS, 0) == NO_ERROR)
            return table;
        free(table);
    }
    return NULL;
}

static bool is_end_of_row(const lp_socket_name *name, const void *host, DWORD port) {
    return (uint16_t)port == port_of_name(name) &&
           (name->any.sa_family == AF_INET6
                ? memcmp(host, &name->v6.sin6_addr, sizeof name->v6.sin6_addr)
                : memcmp(host, &name->v4.sin_addr, sizeof name->v4.sin_addr)) == 0;
}

/* The process whose socket leads from `source` to `destination`, or 0. */
static DWORD find_socket_owner(const lp_socket_name *source, const lp_socket_name *destination) {
    void *table = read_connections(source->any.sa_family);
    DWORD owner = 0;
    if (table && source->any.sa_family == AF_INET6) {
        const MIB_TCP6TABLE_OWNER_PID *all = (const MIB_TCP6TABLE_OWNER_PID *)table;
        const MIB_TCP6ROW_OWNER_PID *row = all->table;
        for (DWORD left = all->dwNumEntries; left; left--, row++)
            if (row->dwState == MIB_TCP_STATE_ESTAB &&
                is_end_of_row(source, row->ucLocalAddr, row->dwLocalPort) &&
                is_end_of_row(destination, row->ucRemoteAddr, row->dwRemotePort))
                owner = row->dwOwningPid;
    } else if (table) {
        const MIB_TCPTABLE_OWNER_PID *all = (const MIB_TCPTABLE_OWNER_PID *)table;
        const MIB_TCPROW_OWNER_PID *row = all->table;
        for (DWORD left = all->dwNumEntries; left; left--, row++)
            if (row->dwState == MIB_TCP_STATE_ESTAB &&
                is_end_of_row(source, &row->dwLocalAddr, row->dwLocalPort) &&
                is_end_of_row(destination, &row->dwRemoteAddr, row->dwRemotePort))
                owner = row->dwOwningPid;
    }
    free(table);
    return owner;
}

typedef union lp_process_user {
    TOKEN_USER token;
    char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} lp_process_user;

static bool find_user(DWORD process_id, lp_process_user *user) {
    HANDLE token, process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, process_id);
    if (!process)
        return false;
    DWORD size;
    bool is_found = OpenProcessToken(process, TOKEN_QUERY, &token);
    if (is_found) {
        is_found = GetTokenInformation(token, TokenUser, user, sizeof *user, &size);
        CloseHandle(token);
    }
    CloseHandle(process);
    return is_found;
}

/* A peer in WSL, or outside Wine, is no process that Windows knows. */
bool lp_os_peer_is_same_user(const lp_os_handle *link) {
    LP_KEEP_ERRORS;
    lp_socket_name own, peer;
    int own_size = sizeof own, peer_size = sizeof peer;
    if (getsockname(socket_of(link), &own.any, &own_size) ||
        getpeername(socket_of(link), &peer.any, &peer_size))
        return false;
    DWORD owner = find_socket_owner(&peer, &own);
    lp_process_user we, they;
    return owner && find_user(GetCurrentProcessId(), &we) && find_user(owner, &they) &&
           EqualSid(we.token.User.Sid, they.token.User.Sid);
}

static int outcome_of_transfer(int moved, size_t *size) {
    *size = moved > 0 ? (size_t)moved : 0;
    if (moved >= 0)
        return moved ? 0 : EPIPE;
    return last_socket_error();
}

static int piece_of(size_t size) {
    return size < INT_MAX ? (int)size : INT_MAX;
}

int lp_os_send(const lp_os_handle *link, const void *bytes, size_t *size) {
    LP_KEEP_ERRORS;
    return outcome_of_transfer(send(socket_of(link), (const char *)bytes, piece_of(*size), 0),
                               size);
}

int lp_os_receive(const lp_os_handle *link, void *bytes, size_t *size) {
    LP_KEEP_ERRORS;
    return outcome_of_transfer(recv(socket_of(link), (char *)bytes, piece_of(*size), 0), size);
}

void lp_os_close_link(lp_os_handle *link) {
    LP_KEEP_ERRORS;
    if (link->descriptor != -1)
        closesocket(socket_of(link));
    link->descriptor = -1;
}

void lp_os_hang_up(lp_os_handle *socket) {
    lp_os_close_link(socket);
}

/* No tool looks into a Windows process. */
void *lp_os_advertise_address(const char *address) {
    (void)address;
    return NULL;
}

void lp_os_withdraw_address(void *advertisement) {
    (void)advertisement;
}
