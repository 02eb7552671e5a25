/* Modules from outside: a process's mappings, and the little of ELF that they need. */
#include "modules.h"
#include "../../base/allocation.h"

#include "../../base/map.h"
#include "cfi.h"
#include "survey.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* What the kernel puts after the path of a file that was removed or replaced. */
#define MODULE_IS_GONE " (deleted)"
#define MODULE_OF_KERNEL "[vdso]"

enum {
    MODULE_MOST_SEGMENTS = 64,
    MODULE_MOST_NOTE_BYTES = 4096,
    MODULE_MOST_TABLE_BYTES = 1 << 28,
    MODULE_LINE_BYTES = 2 * LP_PATH_SIZE
};

lp_input lp_linux_find_build_id(const void *notes, const ElfW(Phdr) * segment) {
    lp_input input = lp_input_of(notes, segment->p_filesz);
    uintptr_t padding = segment->p_align == 8 ? 7 : 3;
    while (input.left >= sizeof(ElfW(Nhdr))) {
        ElfW(Nhdr) head;
        memcpy(&head, lp_get_bytes(&input, sizeof head).at, sizeof head);
        lp_input name = lp_get_bytes(&input, head.n_namesz);
        lp_get_bytes(&input, ((uintptr_t)notes - (uintptr_t)input.at) & padding);
        lp_input content = lp_get_bytes(&input, head.n_descsz);
        if (head.n_type == NT_GNU_BUILD_ID && name.left == 4 && memcmp(name.at, "GNU", 4) == 0)
            return content;
        lp_get_bytes(&input, ((uintptr_t)notes - (uintptr_t)input.at) & padding);
    }
    return lp_input_of(NULL, 0);
}

/* Returns whether the file is gone. */
static bool module_set_path(lp_os_module *module, const char *path) {
    size_t size = strnlen(path, sizeof module->path - 1), mark = strlen(MODULE_IS_GONE);
    bool is_gone = size > mark && strcmp(path + size - mark, MODULE_IS_GONE) == 0;
    size -= is_gone ? mark : 0;
    memcpy(module->path, path, size);
    module->path[size] = '\0';
    return is_gone;
}

void lp_linux_identify_module(lp_os_module *module, const char *path, int file, lp_input build_id) {
    bool is_gone = module_set_path(module, path);
    size_t digits = 2 * build_id.left < sizeof module->build_id ? 2 * build_id.left : 0;
    for (size_t i = 0; i < digits; i++)
        module->build_id[i] = "0123456789abcdef"[build_id.at[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
    module->build_id[digits] = '\0';
    struct stat status;
    module->modified_ns =
        !digits && !is_gone && (file < 0 ? stat(module->path, &status) : fstat(file, &status)) == 0
            ? status.st_mtim.tv_sec * LP_SECOND + status.st_mtim.tv_nsec
            : 0;
}

static uint64_t module_take_number(const char **text, unsigned base) {
    uint64_t value = 0;
    for (char c; ((c = **text) >= '0' && c <= '9') || (c >= 'a' && c <= 'f'); ++*text)
        value = value * base + (uint64_t)(c <= '9' ? c - '0' : c - 'a' + 10);
    return value;
}

static const char *module_next_field(const char *text) {
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* A line is "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". False unless it is executable. */
static bool module_parse_mapping(const char *line, lp_os_code_mapping *mapping) {
    mapping->start = module_take_number(&line, 16);
    line += *line == '-';
    mapping->size = module_take_number(&line, 16) - mapping->start;
    line = module_next_field(line);
    bool is_executable = strnlen(line, 3) == 3 && line[2] == 'x';
    line = module_next_field(line);
    mapping->file_offset = module_take_number(&line, 16);
    line = module_next_field(line);
    unsigned major_number = (unsigned)module_take_number(&line, 16);
    line += *line == ':';
    mapping->device = makedev(major_number, (unsigned)module_take_number(&line, 16));
    line = module_next_field(line);
    mapping->inode = module_take_number(&line, 10);
    mapping->path = module_next_field(line);
    return is_executable;
}

static int module_open_mappings(uint32_t process_id) {
    char path[32] = "/proc/thread-self", *end = path + strlen(path);
    if (process_id != lp_os_process_id()) {
        end = path + strlen("/proc/");
        process_id = lp_linux_number_in_proc(process_id);
        for (uint32_t place = 1000000000; place; place /= 10)
            if (place <= process_id)
                *end++ = (char)('0' + process_id / place % 10);
    }
    memcpy(end, "/maps", sizeof "/maps");
    return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

/* The calls are the kernel's own, because libc's are points at which a thread can be cancelled. */
void lp_os_list_mappings(uint32_t process_id,
                         bool (*visit)(void *context, const lp_os_code_mapping *mapping),
                         void *context) {
    LP_KEEP_ERRNO;
    lp_os_mapping room;
    if (lp_os_map(&room, MODULE_LINE_BYTES, false))
        return;
    char *text = (char *)room.base;
    int file = module_open_mappings(process_id);
    bool goes_on = file >= 0;
    for (size_t size = 0; goes_on;) {
        long got = syscall(SYS_read, file, text + size, MODULE_LINE_BYTES - size);
        goes_on = got > 0 || (got < 0 && errno == EINTR);
        char *line = text, *end = text + size + LP_MAX(got, 0), *newline;
        for (; goes_on && (newline = (char *)memchr(line, '\n', (size_t)(end - line)));
             line = newline + 1) {
            lp_os_code_mapping mapping;
            *newline = '\0';
            goes_on = !module_parse_mapping(line, &mapping) || visit(context, &mapping);
        }
        size = (size_t)(end - line);
        memmove(text, line, size);
    }
    if (file >= 0)
        syscall(SYS_close, file);
    lp_os_unmap(&room);
}

/* A module's file. The kernel's own module has none, but is the same in every process. */
typedef struct module_image {
    int file;
    const uint8_t *memory;
    ElfW(Ehdr) head;
    size_t segment_count;
    ElfW(Phdr) segments[MODULE_MOST_SEGMENTS];
    uint8_t notes[MODULE_MOST_NOTE_BYTES];
} module_image;

static bool module_read(const module_image *image, uint64_t offset, void *bytes, size_t size) {
    if (image->memory)
        memcpy(bytes, image->memory + offset, size);
    return image->memory || pread(image->file, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* What cannot be read as ELF has no segments. */
static void module_open(module_image *image, const char *root, const char *path) {
    bool is_kernels = strcmp(path, MODULE_OF_KERNEL) == 0;
    char whole_path[2 * LP_PATH_SIZE];
    struct stat status;
    snprintf(whole_path, sizeof whole_path, "%s%s", root, path);
    image->memory = is_kernels ? (const uint8_t *)getauxval(AT_SYSINFO_EHDR) : NULL;
    image->file = !is_kernels && stat(whole_path, &status) == 0 && S_ISREG(status.st_mode)
                      ? open(whole_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                      : -1;
    ElfW(Ehdr) *head = &image->head;
    bool is_sound =
        module_read(image, 0, head, sizeof *head) && memcmp(head->e_ident, ELFMAG, SELFMAG) == 0 &&
        head->e_phentsize == sizeof *image->segments && head->e_phnum <= MODULE_MOST_SEGMENTS &&
        module_read(image, head->e_phoff, image->segments, head->e_phnum * sizeof *image->segments);
    image->segment_count = is_sound ? head->e_phnum : 0;
}

static void module_close(module_image *image) {
    if (image->file >= 0)
        close(image->file);
}

static void module_identify_image(module_image *image, const char *path, lp_os_module *module) {
    lp_input id = lp_input_of(NULL, 0);
    for (size_t i = 0; i < image->segment_count && !id.left; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        if (segment->p_type == PT_NOTE && segment->p_filesz <= sizeof image->notes &&
            module_read(image, segment->p_offset, image->notes, segment->p_filesz))
            id = lp_linux_find_build_id(image->notes, segment);
    }
    lp_linux_identify_module(module, path, image->file, id);
}

/* Btrfs gives stat another device than it gives mappings, and overlays may differ in both. */
static lp_mapped_file module_match(const module_image *image, const lp_os_code_mapping *mapping) {
    struct stat status;
    struct statfs system;
    if (image->memory)
        return LP_FILE_IS_FOUND;
    if (fstat(image->file, &status) || fstatfs(image->file, &system))
        return LP_FILE_IS_MISSING;
    if (status.st_ino == mapping->inode && status.st_dev == mapping->device)
        return LP_FILE_IS_FOUND;
    return status.st_ino == mapping->inode || system.f_type == OVERLAYFS_SUPER_MAGIC
               ? LP_FILE_IS_UNSURE
               : LP_FILE_IS_MISSING;
}

lp_mapped_file lp_os_describe_mapping(const lp_os_code_mapping *mapping, const char *root,
                                      lp_os_module *module) {
    LP_KEEP_ERRNO;
    const char *path = mapping->path;
    /* perf calls anonymous memory "//anon". */
    if ((path[0] != '/' || path[1] == '/') && strcmp(path, MODULE_OF_KERNEL) != 0)
        return LP_MAPS_NO_FILE;
    module_image image;
    module_open(&image, root, path);
    lp_mapped_file match = module_match(&image, mapping);
    if (match == LP_FILE_IS_MISSING) {
        image.segment_count = 0;
        module_set_path(module, path);
        module->build_id[0] = '\0';
        module->modified_ns = 0;
    } else {
        module_identify_image(&image, path, module);
    }
    module->bias = mapping->start - mapping->file_offset;
    for (size_t i = 0; i < image.segment_count; i++) {
        const ElfW(Phdr) *segment = &image.segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
            segment->p_offset < mapping->file_offset + mapping->size &&
            mapping->file_offset < segment->p_offset + segment->p_filesz) {
            module->bias += segment->p_offset - segment->p_vaddr;
            break;
        }
    }
    module_close(&image);
    return match;
}

static lp_os_unwind_table *module_read_piece(const module_image *image, uint64_t offset,
                                             uint64_t address, size_t size, size_t room) {
    lp_os_unwind_table *table = (lp_os_unwind_table *)lp_malloc(sizeof *table + size + room);
    if (!table || !module_read(image, offset, table + 1, size)) {
        lp_free(table);
        return NULL;
    }
    table->bytes = (const uint8_t *)(table + 1);
    table->size = size;
    table->address = address;
    table->entry = image->head.e_entry;
    table->key = lp_hash_bytes(address, table->bytes, size);
    return table;
}

/* Reads from `start` to the end of the segment, or `most` bytes. */
static lp_os_unwind_table *module_read_table(const module_image *image, const ElfW(Phdr) * segment,
                                             uint64_t index, uint64_t start, uint64_t most) {
    uint64_t skipped = start - segment->p_vaddr, size = LP_MIN(segment->p_filesz - skipped, most);
    lp_os_unwind_table *table =
        skipped < segment->p_filesz
            ? module_read_piece(image, segment->p_offset + skipped, start, size, 0)
            : NULL;
    if (table)
        table->index = index;
    return table;
}

static bool module_read_section(const module_image *image, size_t number, ElfW(Shdr) * section) {
    return number < image->head.e_shnum &&
           module_read(image, image->head.e_shoff + number * sizeof *section, section,
                       sizeof *section);
}

/* Without an index, only the section's name says where .eh_frame is. */
static lp_os_unwind_table *module_index_table(const module_image *image) {
    static const char wanted[] = ".eh_frame";
    char name[sizeof wanted];
    ElfW(Shdr) names, section;
    if (!image->segment_count || !module_read_section(image, image->head.e_shstrndx, &names))
        return NULL;
    for (size_t i = 0; module_read_section(image, i, &section); i++) {
        if (section.sh_size > MODULE_MOST_TABLE_BYTES ||
            !module_read(image, names.sh_offset + section.sh_name, name, sizeof name) ||
            memcmp(name, wanted, sizeof name) != 0)
            continue;
        lp_os_unwind_table *table =
            module_read_piece(image, section.sh_offset, section.sh_addr, section.sh_size,
                              section.sh_size + LP_CFI_INDEX_HEAD);
        if (table)
            lp_cfi_append_index(table, (uint8_t *)(table + 1) + table->size);
        return table;
    }
    return NULL;
}

/* Linkers put .eh_frame and its index in one segment, in either order. */
static lp_os_unwind_table *module_find_table(const module_image *image) {
    const ElfW(Phdr) *end = image->segments + image->segment_count, *index = image->segments;
    while (index < end && index->p_type != PT_GNU_EH_FRAME)
        index++;
    for (const ElfW(Phdr) *segment = image->segments; index < end && segment < end; segment++) {
        uint64_t at = index->p_vaddr;
        lp_os_unwind_table *head =
            segment->p_type == PT_LOAD ? module_read_table(image, segment, at, at, 32) : NULL;
        uint64_t frames = head ? lp_cfi_frames_address(head) : 0;
        lp_free(head);
        if (frames)
            return module_read_table(image, segment, at, LP_MIN(frames, at),
                                     MODULE_MOST_TABLE_BYTES);
    }
    return module_index_table(image);
}

size_t lp_os_unwind_table_size(const lp_os_unwind_table *table) {
    return table->size;
}

/* False if its file has changed. The image is to be closed in any case. */
static bool module_reopen(module_image *image, const lp_os_module *module, const char *root) {
    lp_os_module found;
    module_open(image, root, module->path);
    module_identify_image(image, module->path, &found);
    return found.modified_ns == module->modified_ns &&
           strcmp(found.build_id, module->build_id) == 0;
}

lp_os_unwind_table *lp_os_read_unwind_table(const lp_os_module *module, const char *root) {
    LP_KEEP_ERRNO;
    module_image image;
    lp_os_unwind_table *table =
        module_reopen(&image, module, root) ? module_find_table(&image) : NULL;
    module_close(&image);
    return table;
}

bool lp_os_read_code(const lp_os_module *module, const char *root, uint64_t address, void *bytes,
                     size_t size) {
    LP_KEEP_ERRNO;
    module_image image;
    const size_t count = module_reopen(&image, module, root) ? image.segment_count : 0;
    bool is_read = false;
    for (size_t i = 0; i < count && !is_read; i++) {
        const ElfW(Phdr) *segment = &image.segments[i];
        const uint64_t skipped = address - segment->p_vaddr;
        is_read = segment->p_type == PT_LOAD && skipped < segment->p_filesz &&
                  size <= segment->p_filesz - skipped &&
                  module_read(&image, segment->p_offset + skipped, bytes, size);
    }
    module_close(&image);
    return is_read;
}
