#include "convert/import.h"

#include "common/error.h"
#include "convert/chrome/import.h"
#include "convert/json/library.h"
#include "convert/other_formats.h"
#include "convert/perf/import.h"
#include "convert/perfetto/import.h"
#include "convert/prof/import.h"
#include "convert/stream_output.h"
#include "convert/trace_output.h"
#include "store/store.h"

#include <errno.h>

lp_input_file *lp_import_open(const char *path, lapse_error *error) {
    lp_input_file *source = lp_input_file_open(path);
    if (!source)
        lp_set_error(error, "%.500s: %s", path, strerror(errno));
    return source;
}

/* JSON comes last, since a Perfetto trace may start like it. */
static const lp_import_format formats[] = {{"prof", lp_looks_like_prof, lp_prof_import},
                                           {"perf", lp_looks_like_perf_data, lp_perf_import},
                                           {"perfetto", lp_looks_like_perfetto, lp_perfetto_import},
                                           {"chrome", lp_looks_like_json, lp_chrome_import}};

const lp_import_format *lp_import_format_of(lapse_text head) {
    if (!head.size || lp_store_recognises(head.bytes, head.size))
        return NULL;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (formats[i].recognises(head))
            return &formats[i];
    return NULL;
}

static int copy(lp_importer *importer, FILE *stream) {
    char bytes[1 << 15];
    int error = 0;
    for (size_t size; !error && lp_importer_carry_on(importer) &&
                      (size = lp_input_file_read(importer->source, bytes, sizeof bytes));)
        error = lp_write_to_stream(stream, bytes, size);
    lp_importer_carry_on(importer);
    return error;
}

int lp_import_by(lp_importer *importer, void (*read)(lp_importer *), FILE *stream) {
    lp_trace_output output;
    if (!lp_trace_output_open(&output, stream, 0))
        return ENOMEM;
    importer->encoder = output.encoder;
    importer->assembler = lp_assembler_create(output.encoder, importer->sort_memory);
    lp_store_progress_span(0, 0.8);
    if (!importer->assembler)
        lp_importer_check(importer, ENOMEM);
    else
        read(importer);
    lp_store_progress_span(0.8, 1);
    if (!importer->failed)
        lp_importer_check(importer, lp_assembler_finish(importer->assembler));
    lp_store_progress_span(0, 1);
    importer->has_read_any = importer->assembler && lp_assembler_has_any(importer->assembler);
    lp_assembler_destroy(importer->assembler);
    lp_map_free(&importer->ids);
    return lp_trace_output_close(&output, !importer->incomplete && !importer->failed);
}

/* The store can tell what many other files are, such as programs, if it can read them again. */
static void refuse(lp_importer *importer) {
    if (lp_input_file_plain_descriptor(importer->source) >= 0) {
        lapse_trace *trace = lp_store_open(importer->path, 0, importer->error);
        importer->failed = !trace;
        lapse_trace_close(trace);
    }
    lp_importer_fail(importer, "%s",
                     lp_input_file_head(importer->source).size
                         ? "not a Lapse trace, nor in a format that Lapse imports"
                         : "the file is empty");
}

int lp_import(lp_input_file *source, lp_input_file *switch_log, const char *path, FILE *stream,
              size_t sort_memory, lapse_error *error) {
    lp_importer importer = {.path = path,
                            .source = source,
                            .switch_log = switch_log,
                            .sort_memory = sort_memory,
                            .error = error};
    lapse_text head = lp_input_file_head(source);
    const lp_import_format *format = lp_import_format_of(head);
    int write_error = 0;
    if (switch_log && !lp_looks_like_prof(head))
        lp_importer_fail(&importer, "a context switch log goes only with a .prof file");
    else if (format)
        write_error = lp_import_by(&importer, format->read, stream);
    else if (head.size && lp_store_recognises(head.bytes, head.size))
        write_error = copy(&importer, stream);
    else if (lp_importer_carry_on(&importer))
        refuse(&importer);
    /* Some of these look like JSON or like Perfetto's format at first. */
    const char *other =
        importer.failed && !importer.has_read_any && !lp_store_recognises(head.bytes, head.size)
            ? lp_name_other_format(head, path)
            : NULL;
    if (other)
        lp_set_error(error, "%.500s: this is %s", path, other);
    return importer.failed ? LP_IMPORT_FAILED : write_error;
}
