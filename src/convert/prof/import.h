/* Reads easy_profiler's files, of versions 1.x to 2.1. */
#ifndef LAPSE_CONVERT_PROF_IMPORT_H
#define LAPSE_CONVERT_PROF_IMPORT_H

#include "convert/importer.h"

bool lp_looks_like_prof(lapse_text head);
void lp_prof_import(lp_importer *importer);

#endif
