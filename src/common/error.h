/* The sentence for the user that goes with a failure whose cause only the callee knows. */
#ifndef LAPSE_COMMON_ERROR_H
#define LAPSE_COMMON_ERROR_H

#include <lapse/reader.h>

/* What does not fit is cut off. */
void lp_set_error(lapse_error *error, const char *format, ...) LAPSE_PRINTF(2, 3);

#endif
