/* Where a recorder's zone blocks are packed, which depends on the load.
 *
 * While the drain keeps up, it packs them itself, which is cheapest, and no thread starts. Once a
 * backlog grows, they go to workers, who also help to read the threads that are behind. If those
 * fall behind too and the program's buffers run short, blocks are put off: they go into the file as
 * valid blocks, but with raw times and no level of detail or summary, and rewrite.h makes up for
 * that after the program's end. */
#ifndef LAPSE_RECORD_STAGE_H
#define LAPSE_RECORD_STAGE_H

#include "capture/drain/drain.h"

/* Becomes the drain's stage. Null if memory runs out, and then the drain does without. */
lp_stage *lp_stage_create(lp_drain *drain);
/* These three ignore null. */
void lp_stage_destroy(lp_stage *stage);
/* Lets it put blocks off while this file is the only output. */
void lp_stage_may_put_off(lp_stage *stage, const lp_file_output *file);
/* Ends its threads for now, as a fork needs. */
void lp_stage_rest(lp_stage *stage);

/* Of the blocks that it has put off; 0 for null. */
uint64_t lp_stage_bytes_put_off(const lp_stage *stage);

#endif
