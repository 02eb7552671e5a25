/* How a layer reaches the one client of its process; lapse/layer.h has the design. */
#ifndef LAPSE_LAYER_CLIENT_H
#define LAPSE_LAYER_CLIENT_H

#include <lapse/layer.h>
#include <lapse/model.h>

/* The program's own client, or else that of liblapse, which this loads. Null, after a line on
 * standard error, if there is neither. */
const lapse_client *lp_find_client(void);

#endif
