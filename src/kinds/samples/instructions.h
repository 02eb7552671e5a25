/* What each instruction of a function cost. */
#ifndef LAPSE_KINDS_SAMPLES_INSTRUCTIONS_H
#define LAPSE_KINDS_SAMPLES_INSTRUCTIONS_H

#include "kinds/samples/profile.h"
#include "query/column.h"
#include "query/sources.h"
#include "symbols/listing.h"

typedef struct lp_costed_instruction {
    lp_instruction code;
    lp_cost self, total;
    lapse_text source; /* the text of its line, if that is at hand */
    bool starts_line;  /* the instruction before is of another */
    size_t last_stack; /* while summing */
} lp_costed_instruction;

/* In order of address. */
typedef struct lp_instructions {
    lp_costed_instruction *all;
    size_t count;
    lp_cost unlisted; /* self time at addresses that the listing lacks */
    lp_buffer listing;
    lp_text_pool *sources;
} lp_instructions;

/* The result must be freed either way. */
bool lp_cost_instructions(const lapse_trace *trace, const lp_profile *profile,
                          lapse_function_id function, lp_source_map map, lp_instructions *result,
                          lapse_error *error);
void lp_instructions_free(lp_instructions *instructions);

/* For rows of lp_costed_instruction, with the cost of all samples as their data. */
extern const lp_column lp_instruction_columns[];
#define LP_HAS_INLINED 1u /* their one condition */

/* Embeds the listing of each function that has a thousandth of the samples' time as its own. */
bool lp_embed_hot_code(lapse_trace *trace, lp_encoder *encoder, unsigned *embedded,
                       unsigned *missed);

#endif
