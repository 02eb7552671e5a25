#include "short_deltas.h"

#include "zone_block.h"

/* So many deltas add up within 16 bits, which is what the vector paths count in. */
#define DELTAS_AT_ONCE 16

static void deltas_take_portably(const int64_t *times, size_t count, int64_t time,
                                 uint8_t *deltas) {
    LP_UNROLL
    for (size_t i = 0; i < count; i++) {
        uint64_t delta = (uint64_t)times[i] - (uint64_t)time;
        time = times[i];
        deltas[i] = (uint8_t)LP_MIN(delta, LP_LONG_DELTA);
    }
}

/* For a vector path, which reads the time before each from the array: takes the first delta and
 * those past the last whole group after it. Returns where the groups end. */
static inline size_t deltas_take_edges(const int64_t *times, size_t count, int64_t time,
                                       uint8_t *deltas) {
    if (count == 0)
        return 0;
    size_t end = count - (count - 1) % DELTAS_AT_ONCE;
    deltas_take_portably(times, 1, time, deltas);
    deltas_take_portably(times + end, count - end, times[end - 1], deltas + end);
    return end;
}

static bool deltas_have_long_one(uint64_t eight) {
    return ((~eight - 0x0101010101010101u) & eight & 0x8080808080808080u) != 0;
}

static size_t deltas_sum_portably(const uint8_t *deltas, size_t count, int64_t time,
                                  int64_t *times) {
    size_t done = 0;
    for (; done + 8 <= count && !deltas_have_long_one(lp_read_u64(deltas + done)); done += 8) {
        LP_UNROLL
        for (size_t i = 0; i < 8; i++)
            times[done + i] = time += deltas[done + i];
    }
    while (done < count) {
        times[done] = time += deltas[done];
        if (deltas[done++] == LP_LONG_DELTA)
            break;
    }
    return done;
}

lp_delta_coder lp_portable_delta_coder(void) {
    lp_delta_coder portable = {deltas_take_portably, deltas_sum_portably};
    return portable;
}

/* For Windows, gcc puts wide registers on a stack that it has not aligned for them. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32)

#include <immintrin.h>

#include "../base/x86_features.h"

static inline LP_AVX2 __m256 deltas_take_four(const int64_t *times) {
    return _mm256_castsi256_ps(_mm256_sub_epi64(_mm256_loadu_si256((const __m256i *)times),
                                                _mm256_loadu_si256((const __m256i *)(times - 1))));
}

/* As 32 bits each, in the order 0 1 4 5 2 3 6 7. */
static inline LP_AVX2 __m256i deltas_take_eight(const int64_t *times) {
    __m256 first = deltas_take_four(times), second = deltas_take_four(times + 4);
    __m256i low = _mm256_castps_si256(_mm256_shuffle_ps(first, second, 0x88));
    __m256i high = _mm256_castps_si256(_mm256_shuffle_ps(first, second, 0xdd));
    __m256i longest = _mm256_set1_epi32(LP_LONG_DELTA);
    __m256i least = _mm256_andnot_si256(_mm256_cmpeq_epi32(high, _mm256_setzero_si256()), longest);
    return _mm256_min_epu32(_mm256_or_si256(low, least), longest);
}

static LP_AVX2 void deltas_take_avx2(const int64_t *times, size_t count, int64_t time,
                                     uint8_t *deltas) {
    for (size_t i = 1, end = deltas_take_edges(times, count, time, deltas); i < end;
         i += DELTAS_AT_ONCE) {
        __m256i words =
            _mm256_packus_epi32(deltas_take_eight(times + i), deltas_take_eight(times + i + 8));
        /* Each half now has every other pair. */
        __m256i bytes = _mm256_packus_epi16(words, words);
        _mm_storeu_si128(
            (__m128i *)(deltas + i),
            _mm_unpacklo_epi16(_mm256_castsi256_si128(bytes), _mm256_extracti128_si256(bytes, 1)));
    }
}

/* Stores base plus each of eight 16-bit sums. */
static inline LP_AVX2 void deltas_store_eight(int64_t *times, __m256i base, __m128i sums) {
    _mm256_storeu_si256((__m256i *)times, _mm256_add_epi64(base, _mm256_cvtepu16_epi64(sums)));
    _mm256_storeu_si256((__m256i *)(times + 4),
                        _mm256_add_epi64(base, _mm256_cvtepu16_epi64(_mm_srli_si128(sums, 8))));
}

static LP_AVX2 size_t deltas_sum_avx2(const uint8_t *deltas, size_t count, int64_t time,
                                      int64_t *times) {
    size_t done = 0;
    for (; done + DELTAS_AT_ONCE <= count; done += DELTAS_AT_ONCE) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(deltas + done));
        /* These shifts stay within each half, so the second half then lacks the first one's sum. */
        __m256i sums = _mm256_cvtepu8_epi16(bytes);
        sums = _mm256_add_epi16(sums, _mm256_slli_si256(sums, 2));
        sums = _mm256_add_epi16(sums, _mm256_slli_si256(sums, 4));
        sums = _mm256_add_epi16(sums, _mm256_slli_si256(sums, 8));
        __m128i first = _mm256_castsi256_si128(sums), second = _mm256_extracti128_si256(sums, 1);
        second = _mm_add_epi16(second, _mm_shuffle_epi8(first, _mm_set1_epi16(0x0f0e)));
        __m256i base = _mm256_set1_epi64x(time);
        deltas_store_eight(times + done, base, first);
        deltas_store_eight(times + done + 8, base, second);
        int long_ones = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(-1)));
        if (long_ones)
            return done + lp_lowest_bit((unsigned)long_ones) + 1;
        time += _mm_extract_epi16(second, 7);
    }
    return done + deltas_sum_portably(deltas + done, count - done, time, times + done);
}

lp_delta_coder lp_quickest_delta_coder(void) {
    lp_delta_coder avx2 = {deltas_take_avx2, deltas_sum_avx2};
    return lp_x86_has(LP_X86_AVX2) ? avx2 : lp_portable_delta_coder();
}

#elif defined(__aarch64__) && defined(__GNUC__) && !defined(__AARCH64EB__)

#include <arm_neon.h>

static inline uint32x2_t deltas_take_two(const int64_t *times) {
    return vqmovn_u64(vreinterpretq_u64_s64(vsubq_s64(vld1q_s64(times), vld1q_s64(times - 1))));
}

static inline uint16x4_t deltas_take_four(const int64_t *times) {
    return vqmovn_u32(vcombine_u32(deltas_take_two(times), deltas_take_two(times + 2)));
}

static inline uint8x8_t deltas_take_eight(const int64_t *times) {
    return vqmovn_u16(vcombine_u16(deltas_take_four(times), deltas_take_four(times + 4)));
}

/* Each narrowing saturates, and the last does so at LP_LONG_DELTA. */
static void deltas_take_neon(const int64_t *times, size_t count, int64_t time, uint8_t *deltas) {
    for (size_t i = 1, end = deltas_take_edges(times, count, time, deltas); i < end;
         i += DELTAS_AT_ONCE)
        vst1q_u8(deltas + i,
                 vcombine_u8(deltas_take_eight(times + i), deltas_take_eight(times + i + 8)));
}

/* The running sums of eight deltas, on top of `before` in every lane. */
static inline uint16x8_t deltas_sum_eight(uint8x8_t bytes, uint16x8_t before) {
    const uint16x8_t none = vdupq_n_u16(0);
    uint16x8_t sums = vmovl_u8(bytes);
    sums = vaddq_u16(sums, vextq_u16(none, sums, 7));
    sums = vaddq_u16(sums, vextq_u16(none, sums, 6));
    return vaddq_u16(vaddq_u16(sums, before), vextq_u16(none, sums, 4));
}

static inline void deltas_store_eight(int64_t *times, uint64x2_t base, uint16x8_t sums) {
    uint32x4_t low = vmovl_u16(vget_low_u16(sums)), high = vmovl_high_u16(sums);
    vst1q_s64(times, vreinterpretq_s64_u64(vaddw_u32(base, vget_low_u32(low))));
    vst1q_s64(times + 2, vreinterpretq_s64_u64(vaddw_high_u32(base, low)));
    vst1q_s64(times + 4, vreinterpretq_s64_u64(vaddw_u32(base, vget_low_u32(high))));
    vst1q_s64(times + 6, vreinterpretq_s64_u64(vaddw_high_u32(base, high)));
}

static size_t deltas_sum_neon(const uint8_t *deltas, size_t count, int64_t time, int64_t *times) {
    size_t done = 0;
    for (; done + DELTAS_AT_ONCE <= count; done += DELTAS_AT_ONCE) {
        uint8x16_t bytes = vld1q_u8(deltas + done);
        uint16x8_t first = deltas_sum_eight(vget_low_u8(bytes), vdupq_n_u16(0));
        uint16x8_t second = deltas_sum_eight(vget_high_u8(bytes), vdupq_laneq_u16(first, 7));
        uint64x2_t base = vdupq_n_u64((uint64_t)time);
        deltas_store_eight(times + done, base, first);
        deltas_store_eight(times + done + 8, base, second);
        /* Narrowing leaves four bits of each byte's comparison. */
        uint16x8_t are_long = vreinterpretq_u16_u8(vceqq_u8(bytes, vdupq_n_u8(LP_LONG_DELTA)));
        uint64_t long_ones = vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(are_long, 4)), 0);
        if (long_ones)
            return done + lp_lowest_bit(long_ones) / 4 + 1;
        time += vgetq_lane_u16(second, 7);
    }
    return done + deltas_sum_portably(deltas + done, count - done, time, times + done);
}

lp_delta_coder lp_quickest_delta_coder(void) {
    lp_delta_coder neon = {deltas_take_neon, deltas_sum_neon};
    return neon;
}

#else

lp_delta_coder lp_quickest_delta_coder(void) {
    return lp_portable_delta_coder();
}

#endif
