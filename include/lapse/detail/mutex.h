/* A mutex for code in headers. Not part of the contract. */
#ifndef LAPSE_DETAIL_MUTEX_H
#define LAPSE_DETAIL_MUTEX_H

#ifdef _WIN32

/* <windows.h> would bring in thousands of macros. These agree with it. */
struct _RTL_SRWLOCK;
LAPSE_C_LINKAGE __declspec(dllimport) void __stdcall AcquireSRWLockExclusive(struct _RTL_SRWLOCK *);
LAPSE_C_LINKAGE __declspec(dllimport) void __stdcall ReleaseSRWLockExclusive(struct _RTL_SRWLOCK *);

typedef void *lapse_detail_mutex;
#define lapse_detail_mutex_init(mutex) (*(mutex) = NULL)
#define lapse_detail_mutex_lock(mutex) AcquireSRWLockExclusive((struct _RTL_SRWLOCK *)(mutex))
#define lapse_detail_mutex_unlock(mutex) ReleaseSRWLockExclusive((struct _RTL_SRWLOCK *)(mutex))

#else

#include <pthread.h>

typedef pthread_mutex_t lapse_detail_mutex;
#define lapse_detail_mutex_init(mutex) pthread_mutex_init(mutex, NULL)
#define lapse_detail_mutex_lock pthread_mutex_lock
#define lapse_detail_mutex_unlock pthread_mutex_unlock

#endif

#endif
