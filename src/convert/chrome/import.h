/* Reads Chrome's trace event JSON. docs/import-export.md says what each phase becomes. */
#ifndef LAPSE_CONVERT_CHROME_IMPORT_H
#define LAPSE_CONVERT_CHROME_IMPORT_H

#include "convert/importer.h"

void lp_chrome_import(lp_importer *importer);

#endif
