/* A pool of worker threads, each with an interpreter of its own. */
#ifndef GAME_JOBS_H
#define GAME_JOBS_H

#include <duktape.h>

typedef void job_function(duk_context *interpreter, int argument);

/* Returns once the workers are ready. */
void jobs_start(void);
void jobs_stop(void);

void jobs_submit(job_function *run, int argument);
/* Returns once every job so far is done. */
void jobs_wait(void);

#endif
