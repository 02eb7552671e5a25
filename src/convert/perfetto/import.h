/* Reads Perfetto's own format: its track events, and its samples of call stacks. */
#ifndef LAPSE_CONVERT_PERFETTO_IMPORT_H
#define LAPSE_CONVERT_PERFETTO_IMPORT_H

#include "convert/importer.h"

bool lp_looks_like_perfetto(lapse_text head);
void lp_perfetto_import(lp_importer *importer);

#endif
