#include "step_bits.h"

#include "zone_block.h"

/* A product gathers the lowest bit of eight bytes. */
static inline uint64_t steps_gather(const uint8_t *flags) {
    uint64_t bits = 0;
    LP_UNROLL
    for (size_t i = LP_STEPS_IN_A_WORD; i > 0; i -= 8)
        bits = bits << 8 | lp_read_u64(flags + i - 8) * UINT64_C(0x0102040810204080) >> 56;
    return bits;
}

bool lp_sort_steps_portably(const uint16_t *codes, const uint8_t *deltas, uint8_t limit,
                            lp_step_bits *bits) {
    uint8_t ends[LP_STEPS_IN_A_WORD], quick[LP_STEPS_IN_A_WORD];
    uint16_t end_codes = 0;
    for (size_t i = 0; i < LP_STEPS_IN_A_WORD; i++) {
        uint16_t if_end = codes[i] < LP_FIRST_SITE_CODE ? UINT16_MAX : 0;
        end_codes |= (uint16_t)(codes[i] & if_end);
        ends[i] = if_end & 1;
        quick[i] = deltas[i] < limit;
    }
    bits->ends = steps_gather(ends);
    bits->quick = steps_gather(quick);
    return end_codes == LP_CODE_OF_END(LP_STEP_END);
}

/* As in short_deltas.c. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32)

#include <immintrin.h>

#include "../base/x86_features.h"

/* A bit for each byte that is less than its fellow in `limits`. */
static inline LP_AVX2 uint64_t steps_below(__m256i bytes, __m256i limits) {
    return ~(uint32_t)_mm256_movemask_epi8(
        _mm256_cmpeq_epi8(_mm256_max_epu8(bytes, limits), bytes));
}

static LP_AVX2 bool steps_sort_avx2(const uint16_t *codes, const uint8_t *deltas, uint8_t limit,
                                    lp_step_bits *bits) {
    const __m256i first_site = _mm256_set1_epi16(LP_FIRST_SITE_CODE);
    uint64_t ends = 0, plain_ends = 0, quick = 0;
    LP_UNROLL
    for (size_t i = 0; i < LP_STEPS_IN_A_WORD; i += 32) {
        const __m256i *some = (const __m256i *)(codes + i);
        __m256i kinds =
            _mm256_packus_epi16(_mm256_min_epu16(_mm256_loadu_si256(some), first_site),
                                _mm256_min_epu16(_mm256_loadu_si256(some + 1), first_site));
        /* Packing stays within each half, which swaps the two middle quarters. */
        kinds = _mm256_permute4x64_epi64(kinds, 0xd8);
        ends |= steps_below(kinds, _mm256_set1_epi8(LP_FIRST_SITE_CODE)) << i;
        plain_ends |= steps_below(kinds, _mm256_set1_epi8(1)) << i;
        quick |= steps_below(_mm256_loadu_si256((const __m256i *)(deltas + i)),
                             _mm256_set1_epi8((char)limit))
                 << i;
    }
    bits->ends = ends;
    bits->quick = quick;
    return ends == plain_ends;
}

lp_step_sorter *lp_choose_step_sorter(void) {
    return lp_x86_has(LP_X86_AVX2) ? steps_sort_avx2 : lp_sort_steps_portably;
}

#else

lp_step_sorter *lp_choose_step_sorter(void) {
    return lp_sort_steps_portably;
}

#endif
