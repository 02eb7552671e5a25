/* LLVM takes any PDB of the right name beside a module, whatever build it is of. So the right one
 * is found here, by its GUID, and LLVM is shown a folder that has links to just those two files.
 * Offsets are those of LLVM's "The PDB File Format". */
#include "symbols/pdb_file.h"

#include "base/cut_text.h"
#include "os/tools/files.h"
#include "os/tools/spawn.h"
#include "os/tools/temporary.h"
#include "symbols/pe_file.h"
#include "text/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#define TOOL "llvm-symbolizer"

enum {
    GUID_SIZE = 16,
    GUID_IN_LINK = 4,
    PATH_IN_LINK = 24,
    GUID_IN_INFO_STREAM = 12
};

struct lp_pdb {
    lp_coprocess tool;
    char *line;
    size_t line_capacity;
    lp_buffer answer; /* its lines, each with a NUL */
};

typedef struct pdb_search {
    const char *guid;
    char linked[LP_PATH_SIZE]; /* the path that the module gives, with slashes */
    const char *name;          /* in that */
    char found[LP_PATH_SIZE];  /* absolute, or empty */
    bool has_seen_another;
} pdb_search;

static bool read_link(const lp_elf_file *module, pdb_search *self) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(module->elf, section));) {
        const Elf_Data *link =
            strcmp(lp_elf_section_name(module, section), LP_PDB_LINK_SECTION) == 0
                ? elf_rawdata(section, NULL)
                : NULL;
        if (!link || link->d_size <= PATH_IN_LINK)
            continue;
        self->guid = (const char *)link->d_buf + GUID_IN_LINK;
        memcpy(self->linked, (const char *)link->d_buf + PATH_IN_LINK,
               LP_MIN(link->d_size - PATH_IN_LINK, sizeof self->linked - 1));
        self->name = self->linked;
        for (char *at = self->linked; (at = strpbrk(at, "\\/")); self->name = ++at)
            *at = '/';
        return self->name[0] != '\0';
    }
    return false;
}

/* What lies outside the file reads as zero. */
static uint64_t word_at(int file, uint64_t offset) {
    uint32_t word = 0;
    lp_os_read_at(file, &word, sizeof word, offset);
    return word;
}

static uint64_t directory_word(int file, uint64_t block_size, uint64_t index) {
    const uint64_t list_of_blocks = word_at(file, 52) * block_size, at = 4 * index;
    return word_at(file, word_at(file, list_of_blocks + 4 * (at / block_size)) * block_size +
                             at % block_size);
}

/* The directory has the number of streams, the size of each, and then the blocks of each. Stream 1
 * holds the GUID. */
static bool has_guid(int file, const char *guid) {
    const uint64_t block_size = word_at(file, 32);
    if (!block_size)
        return false;
    const uint64_t first_size = directory_word(file, block_size, 1),
                   first_blocks =
                       first_size == UINT32_MAX ? 0 : (first_size + block_size - 1) / block_size,
                   block = directory_word(file, block_size,
                                          1 + directory_word(file, block_size, 0) + first_blocks);
    char own[GUID_SIZE];
    return lp_os_read_at(file, own, sizeof own, block * block_size + GUID_IN_INFO_STREAM) ==
               sizeof own &&
           memcmp(own, guid, sizeof own) == 0;
}

static void try_path(pdb_search *self, const char *path) {
    if (self->found[0] || lp_os_status_of(LP_HERE, path).kind != LP_PATH_FILE)
        return;
    const int file = lp_os_open(LP_HERE, path);
    if (!has_guid(file, self->guid))
        self->has_seen_another = true;
    else if (!lp_os_resolve(path, self->found))
        self->found[0] = '\0';
    lp_os_close(file);
}

static void try_folder(pdb_search *self, const char *folder, size_t size) {
    char path[LP_PATH_SIZE];
    if (snprintf(path, sizeof path, "%.*s/%s", (int)size, folder, self->name) < (int)sizeof path)
        try_path(self, path);
}

static void look_everywhere(pdb_search *self, const char *module, const char *folders) {
    char local[LP_PATH_SIZE];
    try_folder(self, module, (size_t)(strrchr(module, '/') - module));
    try_path(self, lp_pe_local_path(self->linked, local));
    for (size_t size; *folders; folders += size + (folders[size] == ':')) {
        size = strcspn(folders, ":");
        if (size)
            try_folder(self, folders, size);
    }
}

/* An answer ends with an empty line. It may also start with one, for a function with no name. */
static void ask(lp_pdb *pdb, uint64_t address) {
    char question[32];
    (void)snprintf(question, sizeof question, "0x%" PRIx64 "\n", address);
    lp_buffer_clear(&pdb->answer);
    if (!lp_coprocess_ask(&pdb->tool, question))
        return;
    for (int64_t size, least = 1;
         (size = getline(&pdb->line, &pdb->line_capacity, pdb->tool.output)) >= least; least = 2) {
        pdb->line[size - 1] = '\0';
        lp_put_c_string(&pdb->answer, pdb->line);
    }
}

/* The tool has both files open once it has answered anything. Returns 0 or an errno value. */
static int start_tool(lp_pdb *pdb, const char *module, const pdb_search *self) {
    char folder[LP_PATH_SIZE];
    (void)snprintf(folder, sizeof folder, "%s/lapse-XXXXXX", lp_temporary_folder());
    if (!lp_os_make_unique_folder(folder))
        return errno;
    lp_buffer paths[2] = {0};
    lp_put_format(&paths[0], "%s/module", folder);
    lp_put_format(&paths[1], "%s/%s", folder, self->name);
    char *const program[] = {TOOL,
                             "--obj",
                             (char *)lp_buffer_chars(&paths[0]),
                             "--verbose",
                             "--inlines",
                             "--relative-address",
                             "--functions=short",
                             NULL};
    char *const no_servers[] = {"DEBUGINFOD_URLS=", "LLVM_SYMBOLIZER_OPTS=", NULL};
    int error = lp_os_make_link(program[2], module) &&
                        lp_os_make_link(lp_buffer_chars(&paths[1]), self->found)
                    ? lp_coprocess_start(&pdb->tool, program, no_servers, -1)
                    : errno;
    if (!error)
        ask(pdb, 0);
    for (int i = 0; i < 2; i++) {
        lp_os_remove(lp_buffer_chars(&paths[i]));
        lp_buffer_free(&paths[i]);
    }
    lp_os_remove(folder);
    return error;
}

lp_pdb *lp_pdb_open(const lp_elf_file *module, const char *folders, char *problem,
                    size_t capacity) {
    pdb_search self = {0};
    char absolute[LP_PATH_SIZE];
    if (!module->origin || !read_link(module, &self) || !lp_os_resolve(module->path, absolute))
        return NULL;
    look_everywhere(&self, absolute, folders);
    if (!self.found[0] && self.has_seen_another)
        (void)snprintf(problem, capacity,
                       "%.200s is of another build than %.500s, so that one's functions and lines "
                       "are missing; LAPSE_DEBUG_PATH can name a folder with the right one",
                       self.name, absolute);
    lp_pdb *pdb = self.found[0] ? calloc(1, sizeof *pdb) : NULL;
    const int error = pdb ? start_tool(pdb, absolute, &self) : 0;
    if (!error)
        return pdb;
    (void)snprintf(problem, capacity,
                   "the functions and lines in %.600s are missing, as " TOOL
                   " could not be run (%s); it comes with LLVM, as in Debian's package llvm",
                   self.found, strerror(error));
    free(pdb);
    return NULL;
}

void lp_pdb_close(lp_pdb *pdb) {
    if (!pdb)
        return;
    lp_coprocess_finish(&pdb->tool);
    lp_buffer_free(&pdb->answer);
    free(pdb->line);
    free(pdb);
}

/* What follows the key, or null. */
static const char *value_in(const char *line, const char *key) {
    return strncmp(line, key, strlen(key)) == 0 ? line + strlen(key) : NULL;
}

/* Each function, innermost first, is a line with its name and indented ones with the rest. */
void lp_pdb_find(lp_pdb *pdb, uint64_t address, lp_symbol_list *list) {
    ask(pdb, address);
    list->count = 0;
    lp_symbol_record *symbol = NULL;
    for (lp_input rest = lp_input_of(pdb->answer.bytes, pdb->answer.failed ? 0 : pdb->answer.size);
         rest.left;) {
        const char *line = lp_get_c_string(&rest), *value;
        if (line[0] != ' ') {
            /* If there are too many, the outermost one still has to come last. */
            list->count += list->count < LAPSE_MAX_INLINE_DEPTH;
            symbol = &list->symbols[list->count - 1];
            *symbol =
                (lp_symbol_record){.function = *line && strcmp(line, "??") != 0 ? line : NULL};
        } else if (symbol && (value = value_in(line, "  Filename: ")) && strcmp(value, "??") != 0) {
            symbol->file = symbol->function_file = value;
        } else if (symbol && (value = value_in(line, "  Line: "))) {
            symbol->line = (int32_t)strtol(value, NULL, 10);
        }
    }
}
