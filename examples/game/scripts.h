/* The squads' minds, in JavaScript. Duktape has no zones of its own: it is compiled with
 * -finstrument-functions, and leaves its functions by longjmp when a script throws. */
#ifndef GAME_SCRIPTS_H
#define GAME_SCRIPTS_H

#include "world.h"

#include <duktape.h>

/* An interpreter is for one thread, which ends it with duk_destroy_heap. */
duk_context *scripts_create(void);

/* Where the squad goes next. If the script throws, that is reported and the goal stays. */
point scripts_choose_goal(duk_context *interpreter, int frame, int number, const squad *which);

#endif
