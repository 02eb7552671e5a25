#include "convert/chrome/import.h"

#include "convert/chrome/events.h"
#include "convert/chrome/parser.h"

#include <errno.h>

typedef struct batch_reader {
    lp_importer *importer;
    lp_chrome_reader *events;
} batch_reader;

static bool read_batch(void *context, const lp_chrome_batch *batch) {
    const batch_reader *self = context;
    for (size_t i = 0; i < batch->event_count && !self->importer->failed; i++)
        lp_chrome_reader_take(self->events, &batch->events[i]);
    lp_importer_check(self->importer, lp_assembler_error(self->importer->assembler));
    return !self->importer->failed;
}

void lp_chrome_import(lp_importer *importer) {
    batch_reader self = {importer, lp_chrome_reader_create(importer)};
    if (self.events)
        lp_chrome_parse(importer, read_batch, &self);
    else
        lp_importer_check(importer, ENOMEM);
    lp_chrome_reader_finish(self.events);
}
