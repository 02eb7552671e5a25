/* An output that is a trace file. */
#include "source.h"

#include <errno.h>
#include <stdlib.h>

struct lp_file_output {
    lp_output output;
    lp_drain *drain;
    lp_writer *writer;
    lp_os_file file;
};

static void tell_sources_of_writing(const lp_drain *drain, bool is_writing) {
    for (lp_source *source = drain->sources; source; source = source->next)
        LP_POKE(&source->pool->drain_is_writing, is_writing);
}

static int write_to_file(void *context, const void *bytes, size_t size) {
    lp_file_output *self = (lp_file_output *)context;
    tell_sources_of_writing(self->drain, true);
    int error = lp_os_write_file(&self->file, bytes, size);
    tell_sources_of_writing(self->drain, false);
    if (error) {
        self->output.has_failed = true;
        lp_os_say("cannot write %s: %s; the trace ends here, and the program runs on",
                  self->file.path, strerror(error));
    }
    return error;
}

static void append_to_file(void *context, const lp_block *block) {
    lp_writer_append(((lp_file_output *)context)->writer, block);
}

static int flush_file(lp_output *output) {
    return lp_writer_flush(((lp_file_output *)output)->writer);
}

lp_file_output *lp_file_output_open(lp_drain *drain, const lp_os_file *file,
                                    const lp_file_identity *identity) {
    lp_file_output *self = (lp_file_output *)calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->output.append = append_to_file;
    self->output.flush = flush_file;
    self->drain = drain;
    self->file = *file;
    self->writer = lp_writer_create(identity, write_to_file, self);
    if (!self->writer) {
        free(self);
        return NULL;
    }
    lp_drain_add_output(drain, &self->output, identity->start_time);
    return self;
}

lp_writer_totals lp_file_output_totals(const lp_file_output *output) {
    return lp_writer_get_totals(output->writer);
}

int lp_file_output_close(lp_file_output *output, lp_writer_totals *totals) {
    lp_drain_remove_output(output->drain, &output->output);
    *totals = lp_writer_get_totals(output->writer);
    int error = lp_writer_close(output->writer, true), closing = lp_os_close_file(&output->file);
    if (closing && !error)
        lp_os_say("cannot write %s: %s", output->file.path, strerror(closing));
    free(output);
    return error ? error : closing;
}

int lp_source_record_to(lp_source *source, const lp_os_file *file, uint64_t recording_id) {
    lp_file_identity identity = {source->now, recording_id};
    source->whole_file = lp_file_output_open(source->drain, file, &identity);
    return source->whole_file ? 0 : ENOMEM;
}

int lp_close_source_file(lp_file_output **file, uint64_t *records) {
    if (!*file)
        return ENOENT;
    lp_writer_totals totals;
    int error = lp_file_output_close(*file, &totals);
    *file = NULL;
    *records = lp_record_count(totals);
    return error;
}
