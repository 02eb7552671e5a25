#include "convert/perf/import.h"

#include "convert/perf/script.h"
#include "convert/stream_output.h"
#include "os/tools/files.h"
#include "os/tools/spawn.h"
#include "os/tools/temporary.h"
#include "text/text.h"

#include <errno.h>

#define MAGIC "PERFILE2"

bool lp_looks_like_perf_data(lapse_text head) {
    return head.size >= strlen(MAGIC) && memcmp(head.bytes, MAGIC, strlen(MAGIC)) == 0;
}

/* perf has to seek in it. Null after a failure. */
static FILE *unpack(lp_importer *importer) {
    FILE *copy = lp_temporary_file();
    int error = copy ? 0 : errno;
    char bytes[1 << 15];
    for (size_t size; !error && lp_importer_carry_on(importer) &&
                      (size = lp_input_file_read(importer->source, bytes, sizeof bytes));)
        error = lp_write_to_stream(copy, bytes, size);
    lp_importer_check(importer, error || fflush(copy) == 0 ? error : errno);
    if (!lp_importer_carry_on(importer) && copy) {
        (void)fclose(copy);
        return NULL;
    }
    return copy;
}

/* Its start, on one line. */
static void read_complaint(FILE *errors, char *text, size_t capacity) {
    const int64_t got = lp_os_read_at(fileno(errors), text, capacity - 1, 0);
    size_t size = 0;
    for (int64_t i = 0; i < got; i++) {
        if ((unsigned char)text[i] > ' ')
            text[size++] = text[i];
        else if (size && text[size - 1] != ' ')
            text[size++] = ' ';
    }
    text[size - (size && text[size - 1] == ' ')] = '\0';
}

static void run_perf(lp_importer *importer, int file, FILE *errors) {
    char path[LP_PATH_SIZE], complaint[400];
    lp_os_path_for_others(file, path);
    char *const program[] = {"perf",     "script",       "--input",     path,
                             "--ns",     "--no-inline",  "--max-stack", "1023",
                             "--fields", LP_PERF_FIELDS, NULL};
    char *const no_servers[] = {"DEBUGINFOD_URLS=", NULL};
    lp_coprocess perf;
    const int error = lp_coprocess_start(&perf, program, no_servers, fileno(errors));
    if (error) {
        lp_importer_fail(importer,
                         "a recording by perf is read through perf, which could not be run (%s); "
                         "Debian has it as linux-perf",
                         strerror(error));
        return;
    }
    const uint64_t samples = lp_perf_read_script(importer, perf.output);
    const bool succeeded = lp_coprocess_finish(&perf);
    read_complaint(errors, complaint, sizeof complaint);
    if (!samples && *complaint)
        lp_importer_fail(importer, "perf cannot read it: %s", complaint);
    else if (!samples)
        lp_importer_fail(importer, "it is a recording by perf that has no samples");
    else
        lp_importer_warn(importer, "perf_warning", *complaint || !succeeded, "perf script %s: %s",
                         succeeded ? "says" : "failed", complaint);
    importer->incomplete |= !succeeded;
}

void lp_perf_import(lp_importer *importer) {
    const int plain = lp_input_file_plain_descriptor(importer->source);
    FILE *copy = plain < 0 ? unpack(importer) : NULL;
    FILE *errors = importer->failed ? NULL : lp_temporary_file();
    if (errors) {
        run_perf(importer, copy ? fileno(copy) : plain, errors);
        (void)fclose(errors);
    } else {
        lp_importer_check(importer, errno);
    }
    if (copy)
        (void)fclose(copy);
}
