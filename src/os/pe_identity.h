/* The build id of a Windows module, which the client takes from memory and a reader from the file.
 */
#ifndef LAPSE_OS_PE_IDENTITY_H
#define LAPSE_OS_PE_IDENTITY_H

#include <stdint.h>

#define LP_PE_BUILD_ID_SIZE 25

/* Three fields of its headers in hexadecimal. Linkers may leave out the first or the last. */
static inline void lp_pe_build_id(char id[LP_PE_BUILD_ID_SIZE], uint32_t time_stamp,
                                  uint32_t image_size, uint32_t checksum) {
    const uint32_t fields[] = {time_stamp, image_size, checksum};
    for (int digit = 0; digit < LP_PE_BUILD_ID_SIZE - 1; digit++)
        id[digit] = "0123456789abcdef"[fields[digit / 8] >> (28 - digit % 8 * 4) & 15];
    id[LP_PE_BUILD_ID_SIZE - 1] = '\0';
}

#endif
