/* CRC-32C (Castagnoli), with the processor's instruction where there is one. */
#ifndef LAPSE_BASE_CRC32C_H
#define LAPSE_BASE_CRC32C_H

#include <stddef.h>
#include <stdint.h>

uint32_t lp_crc32c(const uint8_t *bytes, size_t size);
/* What lp_crc32c falls back to. */
uint32_t lp_crc32c_portable(const uint8_t *bytes, size_t size);

#endif
