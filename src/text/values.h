/* Typed values, as numbers and as text. The events here are of type LAPSE_EVENT_VALUE. */
#ifndef LAPSE_TEXT_VALUES_H
#define LAPSE_TEXT_VALUES_H

#include "text/text.h"

/* False for a string or an array. The number may be infinite or NaN. */
bool lp_value_number(const lapse_event *event, double *number);
/* False for those too, and unless it is of an integer type and fits. */
bool lp_value_integer(const lapse_event *event, int64_t *integer);
/* Appends it in full: true, -7, 0.1, nan, a string as it is, [1, 2, 3], ["a", "b"]. */
void lp_value_format(lp_buffer *out, const lapse_event *event);
/* "bool", "int32", "double[]" and so on, from the event's flags. */
const char *lp_value_type_name(uint32_t flags);

/* The bytes of one element of a type before LAPSE_STRING. */
unsigned lp_value_width(unsigned type);
/* Turns one element into what `number` holds, and back. */
uint64_t lp_value_widen(unsigned type, const void *element);
void lp_value_narrow(unsigned type, uint64_t number, uint8_t *element);

#endif
