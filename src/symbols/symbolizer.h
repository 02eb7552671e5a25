/* Adds symbols to a stream of blocks while it is being written.
 *
 * Reading a large binary takes seconds, which no drain can wait. So the stream's thread only hands
 * over a copy of each block of definitions, and later picks up whatever is ready. The rest happens
 * on a thread of its own. If memory runs out, locations stay as they are.
 */
#ifndef LAPSE_SYMBOLS_SYMBOLIZER_H
#define LAPSE_SYMBOLS_SYMBOLIZER_H

#include "index/writer.h"
#include "symbols/resolver.h"

typedef struct lp_symbolizer lp_symbolizer;

/* Borrows the resolver, or makes one if that is null. Null if memory runs out, which all the other
 * functions accept. */
lp_symbolizer *lp_symbolizer_create(lp_resolver *resolver);
void lp_symbolizer_destroy(lp_symbolizer *self);

/* An lp_block_sink whose context is the symbolizer. Only bytes and size must be set. */
void lp_symbolizer_watch(void *context, const lp_block *block);
/* As lp_resolver_add_root, for the blocks that come after. `context` is the symbolizer. */
void lp_symbolizer_add_root(void *context, const char *root);
/* Until all that it has seen is ready. */
void lp_symbolizer_wait(lp_symbolizer *self);
/* The same, and ends its thread, as for a fork. The next block starts another. */
void lp_symbolizer_rest(lp_symbolizer *self);

/* These hand on what is ready: to the encoder that made the stream, or after its blocks. */
void lp_symbolizer_encode(lp_symbolizer *self, lp_encoder *encoder);
void lp_symbolizer_write(lp_symbolizer *self, lp_writer *writer);

#endif
