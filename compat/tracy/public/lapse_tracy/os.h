/* All that Tracy's headers need from the operating system: a thread's id and name. It is a header
 * because threads are named in builds without TRACY_ENABLE too, which need not link any library. */
#ifndef LAPSE_TRACY_OS_H
#define LAPSE_TRACY_OS_H

#ifdef _WIN32
#include "os_windows.h"
#else
#include "os_linux.h"
#endif

#endif
