/* All the headers for recording. The wrappers of POSIX locks come only where those are declared,
 * which in strict C modes takes _POSIX_C_SOURCE 200112L. */
#include "../include/lapse/gpu.h"
#include "../include/lapse/lapse.h"
#include "../include/lapse/live.h"

#ifdef __unix__
#include <pthread.h>
#ifdef PTHREAD_RWLOCK_INITIALIZER
#include "../include/lapse/pthread.h"
#endif
#endif

#ifdef __cplusplus
#include "../include/lapse/lockable.hpp"
#endif
