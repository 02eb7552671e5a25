/* Processes in namespaces(7) other than the caller's, where ids and paths mean something else.
 *
 * Ids are those of the caller's PID namespace unless they are called inner, which is how a process
 * knows itself. /proc may number by a third: that of whoever mounted it. */
#ifndef LAPSE_OS_LINUX_NAMESPACES_H
#define LAPSE_OS_LINUX_NAMESPACES_H

#include "../os.h"

/* Whether /proc numbers processes otherwise than the caller's PID namespace does, or is missing. */
bool lp_linux_proc_is_foreign(void);
/* These translate for such a one, and give 0 if they cannot. */
uint32_t lp_linux_number_in_proc(uint32_t id);
uint32_t lp_linux_id_of_listed_thread(uint32_t number);
/* For a number in /proc; 0 if it is gone. */
uint32_t lp_linux_inner_id(uint32_t number);
/* A number that differs between PID namespaces, for the caller's; 0 if it is not known. */
uint64_t lp_linux_pid_namespace(void);

/* Where the recorder at the other end of `link` is outside this process's PID namespace, each
 * thread that records must be announced, so that its samples can be told from the others'. */
void lp_linux_note_recorder(int link);
void lp_linux_announce_thread(void);
/* The inner id that an anonymous mapping of code announces, or 0. */
uint32_t lp_linux_announced_thread(uint64_t start, uint64_t size);

#endif
