#include "mappings.h"

#include "../../src/os/linux/own_mapping.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

void *lp_map_zeroed(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | LP_MAP_OWN, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

/* The buffer is small because this may run on a signal handler's stack. */
typedef struct maps_reader {
    int fd;
    ssize_t at, size;
    char bytes[512];
} maps_reader;

/* -1 at the end. */
static int next_byte(maps_reader *maps) {
    if (maps->at >= maps->size) {
        maps->size = read(maps->fd, maps->bytes, sizeof maps->bytes);
        maps->at = 0;
    }
    return maps->at < maps->size ? (unsigned char)maps->bytes[maps->at++] : -1;
}

/* Also takes the separator after the number. */
static uintptr_t next_hexadecimal(maps_reader *maps) {
    uintptr_t number = 0;
    for (int c = next_byte(maps); c >= '0'; c = next_byte(maps))
        number = number * 16 + (uintptr_t)(c <= '9' ? c - '0' : c - 'a' + 10);
    return number;
}

/* Takes the rest of a line. No field before the path has a slash in it. */
static void next_path(maps_reader *maps, char *path, size_t capacity) {
    size_t size = 0;
    for (int c = next_byte(maps); c != '\n' && c != -1; c = next_byte(maps))
        if ((size || c == '/') && size + 1 < capacity)
            path[size++] = (char)c;
    if (capacity)
        path[size] = '\0';
}

lp_address_range lp_find_mapping(uintptr_t address, char *path, size_t path_capacity) {
    lp_address_range found = {0, 0};
    maps_reader maps = {.fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC)};
    if (maps.fd < 0)
        return found;
    while (!found.size) {
        uintptr_t start = next_hexadecimal(&maps);
        uintptr_t end = next_hexadecimal(&maps);
        if (!end || start > address)
            break;
        if (address < end)
            found = (lp_address_range){start, end - start};
        next_path(&maps, path, found.size ? path_capacity : 0);
    }
    close(maps.fd);
    return found;
}
