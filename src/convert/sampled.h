/* Call stacks and samples, for the readers of formats that have them. Another program has named the
 * functions, so a location is known by its name and has no address. */
#ifndef LAPSE_CONVERT_SAMPLED_H
#define LAPSE_CONVERT_SAMPLED_H

#include "convert/importer.h"

/* Readers cut a deeper stack, and end it in lp_import_cut_location. */
#define LP_IMPORT_STACK_DEPTH 1024

/* These give 0 after a failure. The build id is in hexadecimal, or empty. */
lapse_id lp_import_module(lp_importer *importer, lapse_text path, const char *build_id);
/* `module` may be 0, and the file empty. */
lapse_location_id lp_import_location(lp_importer *importer, lapse_id module, lapse_text function,
                                     lapse_text file, int32_t function_line, int32_t line);
lapse_location_id lp_import_cut_location(lp_importer *importer);

/* Gives a property to the thread's process, once, such as how it was sampled. */
void lp_import_property(lp_importer *importer, lapse_id thread, const char *name,
                        const char *value);

#endif
