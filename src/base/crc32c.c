#include "crc32c.h"

#include "bytes.h"

/* The usual table of 256 remainders is linear, so it is the exclusive or of one for each half of
 * the byte. These are for the reflected polynomial 0x82f63b78. */
static const uint32_t crc32c_of_low_half[16] = {
    0x00000000, 0xf26b8303, 0xe13b70f7, 0x1350f3f4, 0xc79a971f, 0x35f1141c, 0x26a1e7e8, 0xd4ca64eb,
    0x8ad958cf, 0x78b2dbcc, 0x6be22838, 0x9989ab3b, 0x4d43cfd0, 0xbf284cd3, 0xac78bf27, 0x5e133c24};
static const uint32_t crc32c_of_high_half[16] = {
    0x00000000, 0x105ec76f, 0x20bd8ede, 0x30e349b1, 0x417b1dbc, 0x5125dad3, 0x61c69362, 0x7198540d,
    0x82f63b78, 0x92a8fc17, 0xa24bb5a6, 0xb21572c9, 0xc38d26c4, 0xd3d3e1ab, 0xe330a81a, 0xf36e6f75};

uint32_t lp_crc32c_portable(const uint8_t *bytes, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        crc = crc >> 8 ^ crc32c_of_low_half[crc & 15] ^ crc32c_of_high_half[crc >> 4 & 15];
    }
    return ~crc;
}

#if defined(__x86_64__) || defined(_M_X64)

#include "x86_features.h"

/* gcc and clang disagree on which target feature the builtins for this instruction need. */
static uint32_t crc32c_sse42(const uint8_t *bytes, size_t size) {
    uint64_t crc = UINT32_MAX;
#ifdef LAPSE_DETAIL_GNU
    for (; size >= 8; size -= 8, bytes += 8)
        __asm__("crc32{q %1, %0| %0, %1}" : "+r"(crc) : "r"(lp_read_u64(bytes)));
    for (; size; size--)
        __asm__("crc32{b %1, %k0| %k0, %1}" : "+r"(crc) : "r"(*bytes++));
#else
    for (; size >= 8; size -= 8, bytes += 8)
        crc = _mm_crc32_u64(crc, lp_read_u64(bytes));
    for (; size; size--)
        crc = _mm_crc32_u8((uint32_t)crc, *bytes++);
#endif
    return ~(uint32_t)crc;
}

uint32_t lp_crc32c(const uint8_t *bytes, size_t size) {
    return lp_x86_has(LP_X86_SSE42) ? crc32c_sse42(bytes, size) : lp_crc32c_portable(bytes, size);
}

#else

uint32_t lp_crc32c(const uint8_t *bytes, size_t size) {
    return lp_crc32c_portable(bytes, size);
}

#endif
