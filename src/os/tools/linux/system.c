#include "os/tools/system.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

bool lp_os_is_terminal(lp_standard_stream stream) {
    return isatty((int)stream);
}

unsigned lp_os_terminal_width(lp_standard_stream stream) {
    struct winsize size;
    return ioctl((int)stream, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool lp_os_is_in_foreground(lp_standard_stream stream) {
    return tcgetpgrp((int)stream) == getpgrp();
}

int lp_os_write_output(const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(STDOUT_FILENO, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

void lp_os_discard_output(void) {
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
}

static locale_t unicode;

static void load_unicode(void) {
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static bool has_unicode(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_unicode);
    return unicode;
}

uint32_t lp_os_lower_case(uint32_t character) {
    return has_unicode() ? towlower_l(character, unicode) : character;
}

unsigned lp_os_character_width(uint32_t character) {
    if (character < 0x80 || !has_unicode())
        return 1;
    locale_t previous = uselocale(unicode);
    int width = wcwidth((wchar_t)character);
    uselocale(previous);
    return width < 0 ? 1 : (unsigned)width;
}

uint64_t lp_os_heap_in_use(void) {
#if __GLIBC_PREREQ(2, 33)
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#else
    struct mallinfo heap = mallinfo(); /* it wraps at 4 GiB, which only makes a budget lenient */
    return (uint64_t)(unsigned)heap.uordblks + (unsigned)heap.hblkhd;
#endif
}

void lp_os_trim_heap(void) {
    malloc_trim(0);
}

/* By default glibc comes to keep blocks of up to 32 MiB in the heap of the thread that asked, where
 * no other thread can use them. */
void lp_os_return_large_blocks(void) {
    const int large = 4 << 20;
    mallopt(M_MMAP_THRESHOLD, large);
    mallopt(M_TRIM_THRESHOLD, 2 * large);
}

bool lp_os_fill_secret(void *bytes, size_t size) {
    return getentropy(bytes, size) == 0;
}

unsigned lp_os_user_id(void) {
    return geteuid();
}

void lp_os_host_name(char name[256]) {
    name[0] = name[255] = '\0';
    gethostname(name, 255);
}

bool lp_os_own_path(char path[LP_PATH_SIZE]) {
    return realpath("/proc/self/exe", path);
}

/* The section headers come last in it. */
const void *lp_os_kernel_module(size_t *size) {
    const ElfW(Ehdr) *head = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
    *size = head ? head->e_shoff + (size_t)head->e_shnum * head->e_shentsize : 0;
    return head;
}
