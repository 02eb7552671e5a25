/* Reads perf.data, through `perf script`, which knows the file's version and finds its symbols. */
#ifndef LAPSE_CONVERT_PERF_IMPORT_H
#define LAPSE_CONVERT_PERF_IMPORT_H

#include "convert/importer.h"

bool lp_looks_like_perf_data(lapse_text head);
void lp_perf_import(lp_importer *importer);

#endif
