/* The files of other profilers that Lapse cannot read, and what to do with each. */
#ifndef LAPSE_CONVERT_OTHER_FORMATS_H
#define LAPSE_CONVERT_OTHER_FORMATS_H

#include <lapse/model.h>

/* By the start of its unpacked content, or else by the end of its name: the rest of a sentence that
 * begins "this is", or null. */
const char *lp_name_other_format(lapse_text head, const char *path);

#endif
