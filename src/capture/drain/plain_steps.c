#include "plain_steps.h"

/* Out of line, and with the times left to a loop of their own, there are just enough registers. */
static LP_OUT_OF_LINE size_t plain_take_tags(lp_track *track, const lp_word_run *run) {
    const uint32_t of_an_end = LP_TOKEN_RECORDED | LP_TOKEN_SLOT;
    const lapse_id *const ids = run->ids;
    const size_t id_count = run->id_count, most = run->count;
    const uint64_t *const words = run->words;
    const uint64_t first_position = lp_track_position(track),
                   last_word = (uint64_t)run->last_ticks << 32 | UINT32_MAX;
    uint32_t *const steps = track->steps + track->count;
    uint32_t own_end = LP_TOKEN_RECORDED | run->slot;
    lp_stack_entry *const bottom = track->stack, *const ceiling = bottom + track->stack_capacity;
    lp_stack_entry *above = bottom + track->depth;
    size_t taken = 0;
    for (; taken < most; taken++, own_end += LP_NEXT_SLOT) {
        uint64_t word = LP_ACQUIRE(words + taken); /* pairs with lapse_detail_commit */
        uint32_t tag = (uint32_t)word, site;
        if (LP_RARELY(word > last_word))
            break;
        if (tag & LP_TOKEN_RECORDED) {
            if (LP_RARELY(above == bottom || above[-1].slot != (tag & LP_TOKEN_SLOT) ||
                          above[-1].marks))
                break;
            above--;
            steps[taken] = LP_STEP_END;
            continue;
        }
        if (LP_RARELY(tag >= id_count || !(site = ids[tag]) || above == ceiling))
            break;
        steps[taken] = site;
        word = LP_ACQUIRE(words + taken + 1);
        /* Most zones end at once, and need no place on the stack. */
        if (((uint32_t)word & of_an_end) == own_end && !LP_RARELY(word > last_word)) {
            steps[++taken] = LP_STEP_END;
            own_end += LP_NEXT_SLOT;
            continue;
        }
        above->slot = own_end & LP_TOKEN_SLOT;
        above->marks = 0;
        above->position = first_position + taken;
        above->site = site;
        above++;
    }
    track->depth = (size_t)(above - bottom);
    return taken;
}

static LP_OUT_OF_LINE void plain_take_times(lp_track *track, const lp_word_run *run, size_t count) {
    const lp_time_line line = run->line;
    const uint64_t *const words = run->words;
    int64_t *const times = track->times + track->count, time = track->time;
    LP_UNROLL
    for (size_t i = 0; i < count; i++)
        times[i] = time = LP_MAX(time, lp_ticks_to_ns(&line, words[i] >> 32));
}

/* Only the zones that are still open need to know when they began. */
static size_t plain_keep_steps(lp_track *track, size_t count) {
    const uint64_t first_position = lp_track_position(track);
    track->count += count;
    if (count)
        track->time = track->times[track->count - 1];
    for (lp_stack_entry *above = track->stack + track->depth;
         above > track->stack && above[-1].position >= first_position; above--)
        above[-1].begin = track->times[above[-1].position - track->written];
    return count;
}

size_t lp_take_plain_steps_portably(lp_track *track, const lp_word_run *run) {
    size_t count = plain_take_tags(track, run);
    plain_take_times(track, run, count);
    return plain_keep_steps(track, count);
}

/* As in format/short_deltas.c. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32)

#include <immintrin.h>

#include "../../base/x86_features.h"

#define PLAIN_GROUP 64
#define PLAIN_WORDS_AHEAD 256

/* What is the same for all groups of a run, in every lane. */
typedef struct plain_lanes {
    __m256i last_id, line_ticks, line_ns, slope_high, slope_low;
} plain_lanes;

typedef struct plain_group {
    uint32_t tags[PLAIN_GROUP];
    /* A bit for each step: the ends, those that name a begin in the group, and of those the ones
     * that name the word before. */
    uint64_t ends, inner_ends, leaves;
    uint32_t last_ticks;
} plain_group;

static inline LP_AVX2 uint64_t plain_signs(__m256i lanes) {
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(lanes));
}

/* Exactly lp_ticks_to_ns, for ticks that are less than 2^32 past the line's start. */
static inline LP_AVX2 void plain_store_times(int64_t *times, __m256i words,
                                             const plain_lanes *lanes) {
    __m256i ticks = _mm256_sub_epi32(_mm256_srli_epi64(words, 32), lanes->line_ticks);
    __m256i product =
        _mm256_add_epi64(_mm256_mul_epu32(ticks, lanes->slope_high),
                         _mm256_srli_epi64(_mm256_mul_epu32(ticks, lanes->slope_low), 32));
    _mm256_storeu_si256((__m256i *)times,
                        _mm256_add_epi64(_mm256_srli_epi64(product, 24), lanes->line_ns));
}

/* Stores the times, and LP_STEP_END for every step. False unless each word is an inline entry, with
 * an id in range and a time not before the last. It loads each word once and whole, which on this
 * processor is an acquire that pairs with lapse_detail_commit; the sanitizer cannot tell. */
LP_UNCHECKED_FOR_RACES static inline LP_AVX2 bool
plain_scan_group(const uint64_t *words, uint32_t slot, const plain_lanes *lanes, plain_group *group,
                 uint32_t *steps, int64_t *times) {
    const __m256i rotation = _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6),
                  of_an_end = _mm256_set1_epi32((int)(LP_TOKEN_RECORDED | LP_TOKEN_SLOT)),
                  first_end = _mm256_set1_epi32((int)(LP_TOKEN_RECORDED | slot)),
                  in_group = _mm256_set1_epi32((PLAIN_GROUP - 1) * LP_NEXT_SLOT);
    __m256i word_before = _mm256_mullo_epi32(_mm256_setr_epi32(-1, 0, 1, 2, 3, 4, 5, 6),
                                             _mm256_set1_epi32(LP_NEXT_SLOT));
    __m256i rotated = _mm256_set1_epi32((int)group->last_ticks), faults = _mm256_setzero_si256();
    uint64_t ends = 0, inner_ends = 0, leaves = 0;
    LP_UNROLL
    for (size_t i = 0; i < PLAIN_GROUP; i += 8) {
        __m256i first = _mm256_loadu_si256((const __m256i *)(words + i)),
                second = _mm256_loadu_si256((const __m256i *)(words + i + 4));
        __asm__("" : "+x"(first), "+x"(second));           /* so that neither is loaded again */
        __builtin_prefetch(words + i + PLAIN_WORDS_AHEAD); /* another core wrote them */
        plain_store_times(times + i, first, lanes);
        plain_store_times(times + i + 4, second, lanes);
        /* Shuffling stays within each half, which swaps the two middle quarters. */
        const __m256 a = _mm256_castsi256_ps(first), b = _mm256_castsi256_ps(second);
        const __m256i tags = _mm256_permute4x64_epi64(
                          _mm256_castps_si256(_mm256_shuffle_ps(a, b, 0x88)), 0xd8),
                      ticks = _mm256_permute4x64_epi64(
                          _mm256_castps_si256(_mm256_shuffle_ps(a, b, 0xdd)), 0xd8),
                      before = rotated;
        rotated = _mm256_permutevar8x32_epi32(ticks, rotation);
        const __m256i latest = _mm256_max_epu32(ticks, _mm256_blend_epi32(rotated, before, 1));
        faults = _mm256_or_si256(_mm256_or_si256(faults, _mm256_xor_si256(latest, ticks)),
                                 _mm256_or_si256(_mm256_cmpgt_epi32(tags, lanes->last_id),
                                                 _mm256_cmpeq_epi32(tags, _mm256_setzero_si256())));
        ends |= plain_signs(tags) << i;
        const __m256i named = _mm256_sub_epi32(_mm256_and_si256(tags, of_an_end), first_end);
        inner_ends |= plain_signs(_mm256_cmpeq_epi32(_mm256_and_si256(named, in_group), named))
                      << i;
        leaves |= plain_signs(_mm256_cmpeq_epi32(named, word_before)) << i;
        word_before = _mm256_add_epi32(word_before, _mm256_set1_epi32(8 * LP_NEXT_SLOT));
        _mm256_storeu_si256((__m256i *)(group->tags + i), tags);
        _mm256_storeu_si256((__m256i *)(steps + i), _mm256_set1_epi32((int)LP_STEP_END));
    }
    group->ends = ends;
    group->inner_ends = inner_ends & ends;
    group->leaves = leaves & ends & ~ends << 1;
    group->last_ticks = (uint32_t)_mm256_cvtsi256_si32(rotated);
    return _mm256_testz_si256(faults, faults);
}

/* False if any is not in the trace yet. */
static inline bool plain_store_sites(const plain_group *group, const lapse_id *ids,
                                     uint32_t *steps) {
    for (uint64_t begins = ~group->ends; begins; begins &= begins - 1) {
        size_t i = lp_lowest_bit(begins);
        if (LP_RARELY(!(steps[i] = ids[group->tags[i]])))
            return false;
    }
    return true;
}

/* Zones that begin and end in the group need no stack: each end must name the last begin before it
 * that is still open. The other ends count as open for that, so that no zone lies across one. Gives
 * the begins that stay open. */
static inline bool plain_pair_within(const plain_group *group, uint32_t slot, uint64_t *begins) {
    const uint64_t outer_ends = group->ends & ~group->inner_ends;
    uint64_t open = ~(group->inner_ends | group->leaves >> 1), faults = 0;
    for (uint64_t left = group->inner_ends & ~group->leaves; left; left &= left - 1) {
        const uint32_t named = (group->tags[lp_lowest_bit(left)] - slot) / LP_NEXT_SLOT % 64;
        faults |= ((open & (left - 1) & ~left) >> named) ^ 1;
        open ^= (uint64_t)1 << named;
    }
    *begins = open & ~outer_ends;
    return !(faults | (outer_ends & ~open) | (outer_ends & (*begins | (0 - *begins))));
}

/* False, with the stack as it was, unless all steps nest as they should. */
static inline LP_AVX2 bool plain_follow_nesting(const plain_group *group, lp_track *track,
                                                uint32_t slot, size_t first_step) {
    lp_stack_entry *above = track->stack + track->depth;
    uint64_t begins;
    if (track->depth > LAPSE_MAX_DEPTH - PLAIN_GROUP || !plain_pair_within(group, slot, &begins))
        return false;
    for (uint64_t left = group->ends & ~group->inner_ends; left; left &= left - 1, above--)
        if (LP_RARELY(above == track->stack || above[-1].marks ||
                      above[-1].slot != (group->tags[lp_lowest_bit(left)] & LP_TOKEN_SLOT)))
            return false;
    if (__builtin_popcountll(begins) > track->stack + track->stack_capacity - above)
        return false;
    for (; begins; begins &= begins - 1, above++) {
        const size_t i = lp_lowest_bit(begins);
        above->slot = slot + (uint32_t)i * LP_NEXT_SLOT;
        above->marks = 0;
        above->position = track->written + first_step + i;
        above->site = track->steps[first_step + i];
    }
    track->depth = (size_t)(above - track->stack);
    return true;
}

static LP_AVX2 size_t plain_take_groups(lp_track *track, const lp_word_run *run) {
    const lp_time_line *line = &run->line;
    /* Where the line starts, from the start of this high half. */
    const int64_t start = (int64_t)line->ticks,
                  last_ticks = LP_MIN((int64_t)run->last_ticks, start + UINT32_MAX);
    if (start > last_ticks || last_ticks < 0)
        return 0;
    const plain_lanes lanes = {_mm256_set1_epi32((int)run->id_count - 1),
                               _mm256_set1_epi32((int)(uint32_t)start),
                               _mm256_set1_epi64x(line->ns), _mm256_set1_epi64x(line->slope >> 32),
                               _mm256_set1_epi64x(line->slope)};
    uint32_t *const steps = track->steps + track->count;
    int64_t *const times = track->times + track->count;
    plain_group group;
    group.last_ticks = (uint32_t)LP_MAX(start, 0);
    size_t taken = 0;
    for (; taken + PLAIN_GROUP < run->count; taken += PLAIN_GROUP) {
        const uint32_t slot = run->slot + (uint32_t)taken * LP_NEXT_SLOT;
        if (!plain_scan_group(run->words + taken, slot, &lanes, &group, steps + taken,
                              times + taken) ||
            group.last_ticks > last_ticks || times[0] < track->time ||
            !plain_store_sites(&group, run->ids, steps + taken) ||
            !plain_follow_nesting(&group, track, slot, track->count + taken))
            break;
    }
    return plain_keep_steps(track, taken);
}

static void plain_advance(lp_word_run *run, size_t count) {
    run->words += count;
    run->count -= LP_MIN(count, run->count);
    run->slot += (uint32_t)count * LP_NEXT_SLOT;
}

/* Groups are tried only after as many steps in a row, so that short runs pay nothing for them. */
size_t lp_take_plain_steps(lp_track *track, const lp_word_run *run) {
    if (!lp_x86_has(LP_X86_AVX2))
        return lp_take_plain_steps_portably(track, run);
    lp_word_run rest = *run;
    for (;;) {
        const size_t left = rest.count;
        rest.count = LP_MIN(left, PLAIN_GROUP);
        const size_t count = lp_take_plain_steps_portably(track, &rest);
        rest.count = left;
        plain_advance(&rest, count);
        if (count < PLAIN_GROUP)
            return (size_t)(rest.words - run->words);
        plain_advance(&rest, plain_take_groups(track, &rest));
    }
}

#else

size_t lp_take_plain_steps(lp_track *track, const lp_word_run *run) {
    return lp_take_plain_steps_portably(track, run);
}

#endif
