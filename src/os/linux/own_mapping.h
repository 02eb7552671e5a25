/* Lapse adds this flag to the anonymous mappings that it makes inside a program. The kernel ignores
 * it, and liblapse-heap.so does not take them for the program's. */
#ifndef LAPSE_OS_LINUX_OWN_MAPPING_H
#define LAPSE_OS_LINUX_OWN_MAPPING_H

#include <sys/mman.h>

#define LP_MAP_OWN MAP_EXECUTABLE

#endif
