/* What the two ways of sampling share on Linux. Nothing here allocates. */
#ifndef LAPSE_OS_LINUX_SURVEY_H
#define LAPSE_OS_LINUX_SURVEY_H

#include "../sampling.h"
#include "linux.h"
#include "namespaces.h"

typedef void lp_thread_visitor(void *context, uint32_t process, uint32_t thread);

/* False if the process is gone. */
bool lp_linux_each_thread(uint32_t process, lp_thread_visitor *visit, void *context);
/* These read a file of /proc, or one of the thread's there, as lp_linux_read_text does. */
size_t lp_linux_read_proc_file(const char *path, char *text, size_t capacity);
size_t lp_linux_read_thread_file(uint32_t thread, const char *name, char *text, size_t capacity);
/* A shell may put a file under any number at any time, and a thread of Lapse's would then close
 * that. This gives the calling thread an empty table of descriptors, if the system lets it. */
bool lp_linux_leave_programs_descriptors(void);
/* Whether a thread of this name was started by the profiler. */
bool lp_linux_is_profilers_thread(uint32_t process, uint32_t thread, const char *name);

#endif
