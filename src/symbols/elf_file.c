#include "symbols/elf_file.h"

#include "os/tools/files.h"
#include "os/tools/system.h"
#include "symbols/pe_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* A mapped file that is overwritten, as plug-ins are, ends its reader with a signal. So only those
 * are mapped that would be too much to read. */
#define MOST_BYTES_READ (64 << 20)

/* libelf wants memory that it may write to. */
static int open_kernel_module(lp_elf_file *file) {
    size_t size;
    const void *head = lp_os_kernel_module(&size);
    file->copy = size ? malloc(size) : NULL;
    if (!file->copy)
        return ENOENT;
    file->elf = elf_memory(memcpy(file->copy, head, size), size);
    return 0;
}

static int open_regular_file(lp_elf_file *file, const char *path) {
    lp_path_kind kind = lp_os_status_of(LP_HERE, path).kind;
    if (kind != LP_PATH_FILE)
        return kind == LP_PATH_NOTHING ? errno : ENOEXEC;
    file->fd = lp_os_open(LP_HERE, path);
    if (file->fd < 0)
        return errno;
    lp_os_status status = lp_os_status_of_open(file->fd);
    file->size = status.size;
    file->modified_ns = status.modified_ns;
    lp_buffer image = {0};
    int error = lp_pe_read_as_elf(file->fd, (size_t)status.size, &image, &file->origin);
    if (!error) {
        file->copy = image.bytes;
        file->elf = elf_memory(file->copy, image.size);
        return 0;
    }
    lp_buffer_free(&image);
    if (error != ENOEXEC)
        return error;
    file->elf = elf_begin(
        file->fd, status.size > MOST_BYTES_READ ? ELF_C_READ_MMAP_PRIVATE : ELF_C_READ, NULL);
    return 0;
}

int lp_elf_open(lp_elf_file *file, const char *path) {
    elf_version(EV_CURRENT);
    *file = (lp_elf_file){.fd = -1};
    int error =
        strcmp(path, "[vdso]") == 0 ? open_kernel_module(file) : open_regular_file(file, path);
    if (!error && elf_kind(file->elf) == ELF_K_ELF && (file->path = strdup(path)))
        return 0;
    elf_end(file->elf);
    lp_os_close(file->fd);
    free(file->copy);
    *file = (lp_elf_file){0};
    return error ? error : ENOEXEC;
}

void lp_elf_finish_reading(lp_elf_file *file) {
    if (!file->elf || file->fd < 0)
        return;
    elf_cntl(file->elf, ELF_C_FDDONE);
    lp_os_close(file->fd);
    file->fd = -1;
}

void lp_elf_close(lp_elf_file *file) {
    lp_elf_finish_reading(file);
    elf_end(file->elf);
    free(file->copy);
    free(file->path);
    *file = (lp_elf_file){0};
}

bool lp_elf_has_build_id(const lp_elf_file *file, const char *build_id) {
    const void *bytes = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &bytes);
    for (ssize_t i = 0; i < size; i++, build_id += 2) {
        char digits[3];
        (void)snprintf(digits, sizeof digits, "%02x", ((const uint8_t *)bytes)[i]);
        if (strncmp(build_id, digits, 2) != 0)
            return false;
    }
    return *build_id == '\0';
}

bool lp_elf_has_checksum(const lp_elf_file *file, uint32_t checksum) {
    uint8_t bytes[1 << 16];
    uLong sum = 0;
    for (int64_t at = 0, size;
         (size = lp_os_read_at(file->fd, bytes, sizeof bytes, (uint64_t)at)) > 0; at += size)
        sum = crc32(sum, bytes, (uInt)size);
    return sum == checksum;
}

Elf_Scn *lp_elf_section(const lp_elf_file *file, uint32_t type) {
    GElf_Shdr head;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &head) && head.sh_type == type)
            return section;
    return NULL;
}

const char *lp_elf_section_name(const lp_elf_file *file, Elf_Scn *section) {
    size_t names;
    GElf_Shdr head;
    const char *name = elf_getshdrstrndx(file->elf, &names) == 0 && gelf_getshdr(section, &head) &&
                               head.sh_type != SHT_NOBITS
                           ? elf_strptr(file->elf, names, head.sh_name)
                           : NULL;
    return name ? name : "";
}

bool lp_elf_has_debug_info(const lp_elf_file *file) {
    for (Elf_Scn *section = NULL; file->elf && (section = elf_nextscn(file->elf, section));) {
        const char *name = lp_elf_section_name(file, section);
        if (strcmp(name, ".debug_info") == 0 || strcmp(name, ".zdebug_info") == 0)
            return true;
    }
    return false;
}

unsigned lp_elf_read_code(const lp_elf_file *file, uint64_t address, uint64_t size,
                          lp_buffer *code) {
    GElf_Ehdr head;
    GElf_Phdr segment;
    for (int i = 0; gelf_getehdr(file->elf, &head) && gelf_getphdr(file->elf, i, &segment); i++) {
        uint64_t within = address - segment.p_vaddr;
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) || within >= segment.p_filesz ||
            size > segment.p_filesz - within)
            continue;
        const Elf_Data *bytes =
            elf_getdata_rawchunk(file->elf, (int64_t)(segment.p_offset + within), size, ELF_T_BYTE);
        if (!bytes)
            return 0;
        lp_put_bytes(code, bytes->d_buf, size);
        return head.e_machine;
    }
    return 0;
}
