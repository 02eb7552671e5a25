/* Squares of 16 pixels become four blocks of brightness and one of each colour difference. A first
 * pass lists their symbols, so that the Huffman codes can be made for this image. The loops over
 * eight or more numbers are written for compilers to vectorise. */
#include "jpeg.h"

enum {
    JPEG_SQUARE = 16,
    JPEG_LONGEST_CODE = 16,
    JPEG_END_OF_BLOCK = 0x00,
    JPEG_SIXTEEN_ZEROS = 0xf0,
    JPEG_AC = 256 /* added to a symbol of the second table */
};

typedef struct jpeg_encoder {
    uint8_t zigzag[64]; /* places in a transformed block, which is transposed */
    uint8_t quanta[64];
    float scales[64];
    int last_dc[3];
    lp_buffer symbols; /* of uint32_t: the symbol << 16 | the bits that follow it */
    uint32_t counts[2 * JPEG_AC];
    uint16_t codes[2 * JPEG_AC];
    uint8_t lengths[2 * JPEG_AC];
} jpeg_encoder;

static void jpeg_make_quanta(jpeg_encoder *jpeg, unsigned coarseness) {
    unsigned count = 0;
    for (unsigned sum = 0; sum < 15; sum++) {
        for (unsigned i = 0; i <= sum; i++) {
            unsigned row = sum % 2 ? i : sum - i, column = sum - row;
            if (row > 7 || column > 7)
                continue;
            unsigned quantum = LP_MIN(LP_MAX(coarseness * (4 + sum + sum * sum / 6) / 6, 2u), 255u);
            jpeg->scales[column * 8 + row] = 1 / (float)quantum;
            jpeg->quanta[count] = (uint8_t)quantum;
            jpeg->zigzag[count++] = (uint8_t)(column * 8 + row);
        }
    }
}

/* The cosine transform of each of eight columns. */
LP_ALWAYS_INLINE void jpeg_transform(const float *__restrict in, size_t pitch,
                                     float *__restrict out) {
    const float c1 = 0.490392640f, c2 = 0.461939766f, c3 = 0.415734806f, c4 = 0.353553391f,
                c5 = 0.277785117f, c6 = 0.191341716f, c7 = 0.097545161f; /* cos(k pi / 16) / 2 */
    for (size_t x = 0; x < 8; x++) {
        float s0 = in[x] + in[7 * pitch + x], d0 = in[x] - in[7 * pitch + x];
        float s1 = in[pitch + x] + in[6 * pitch + x], d1 = in[pitch + x] - in[6 * pitch + x];
        float s2 = in[2 * pitch + x] + in[5 * pitch + x],
              d2 = in[2 * pitch + x] - in[5 * pitch + x];
        float s3 = in[3 * pitch + x] + in[4 * pitch + x],
              d3 = in[3 * pitch + x] - in[4 * pitch + x];
        out[x] = (s0 + s3 + (s1 + s2)) * c4;
        out[8 + x] = d0 * c1 + d1 * c3 + d2 * c5 + d3 * c7;
        out[16 + x] = (s0 - s3) * c2 + (s1 - s2) * c6;
        out[24 + x] = d0 * c3 - d1 * c7 - d2 * c1 - d3 * c5;
        out[32 + x] = (s0 + s3 - (s1 + s2)) * c4;
        out[40 + x] = d0 * c5 - d1 * c1 + d2 * c7 + d3 * c3;
        out[48 + x] = (s0 - s3) * c6 - (s1 - s2) * c2;
        out[56 + x] = d0 * c7 - d1 * c5 + d2 * c3 - d3 * c1;
    }
}

LP_ALWAYS_INLINE uint32_t jpeg_symbol(jpeg_encoder *jpeg, unsigned symbol, int number) {
    unsigned size = (unsigned)lp_highest_bit((uint64_t)(number < 0 ? -number : number) << 1 | 1);
    jpeg->counts[symbol + size]++;
    return (symbol + size) << 16 | ((unsigned)(number - (number < 0)) & ((1u << size) - 1));
}

static void jpeg_add_block(jpeg_encoder *jpeg, const float *samples, size_t pitch, int *last_dc) {
    float first[64], second[64];
    jpeg_transform(samples, pitch, first);
    for (size_t y = 0; y < 8; y++) {
        LP_UNROLL
        for (size_t x = 0; x < 8; x++)
            second[y * 8 + x] = first[x * 8 + y];
    }
    jpeg_transform(second, 8, first);
    int numbers[64], left = 0;
    for (size_t i = 0; i < 64; i++) {
        numbers[i] = (int)(first[i] * jpeg->scales[i] + 4096.5f) - 4096;
        left += numbers[i] != 0;
    }
    uint32_t *start = (uint32_t *)(void *)lp_buffer_room(&jpeg->symbols, 65 * sizeof *start);
    uint32_t *next = start;
    if (!start)
        return;
    *next++ = jpeg_symbol(jpeg, 0, numbers[0] - *last_dc);
    *last_dc = numbers[0];
    /* A loop over the zeros would be mispredicted at nearly every number. */
    uint64_t present = 0;
    if (left > (numbers[0] != 0)) {
        LP_UNROLL
        for (size_t i = 1; i < 64; i++)
            present |= (uint64_t)(numbers[jpeg->zigzag[i]] != 0) << i;
    }
    unsigned at = 1;
    for (; present; present &= present - 1, at++) {
        unsigned zeros = (unsigned)lp_lowest_bit(present) - at;
        for (at += zeros; zeros >= 16; zeros -= 16)
            *next++ = jpeg_symbol(jpeg, JPEG_AC + JPEG_SIXTEEN_ZEROS, 0);
        *next++ = jpeg_symbol(jpeg, JPEG_AC + (zeros << 4), numbers[jpeg->zigzag[at]]);
    }
    if (at < 64)
        *next++ = jpeg_symbol(jpeg, JPEG_AC + JPEG_END_OF_BLOCK, 0);
    jpeg->symbols.size += (size_t)(next - start) * sizeof *start;
}

/* Past the image's edges, its last row and column repeat. */
static void jpeg_copy_square(const lp_pixels *image, size_t left, size_t top, uint32_t *square) {
    size_t width = LP_MIN(image->width - left, (size_t)JPEG_SQUARE);
    for (size_t y = 0; y < JPEG_SQUARE; y++, square += JPEG_SQUARE) {
        const uint8_t *row =
            image->bytes + 4 * (LP_MIN(top + y, (size_t)image->height - 1) * image->width + left);
        if (width == JPEG_SQUARE)
            memcpy(square, row, JPEG_SQUARE * sizeof *square);
        for (size_t x = 0; width < JPEG_SQUARE && x < JPEG_SQUARE; x++)
            memcpy(square + x, row + 4 * LP_MIN(x, width - 1), sizeof *square);
    }
}

static void jpeg_add_square(jpeg_encoder *jpeg, const lp_pixels *image, size_t left, size_t top) {
    uint32_t square[JPEG_SQUARE * JPEG_SQUARE];
    jpeg_copy_square(image, left, top, square);
    const float low_weight = image->is_bgr ? 0.114f : 0.299f, high_weight = 0.413f - low_weight;
    float brightness[JPEG_SQUARE * JPEG_SQUARE], differences[2][64];
    for (size_t i = 0; i < sizeof square / sizeof *square; i++)
        brightness[i] = low_weight * (float)(int)(square[i] & 0xff) +
                        0.587f * (float)(int)(square[i] >> 8 & 0xff) +
                        high_weight * (float)(int)(square[i] >> 16 & 0xff) - 128;
    for (size_t y = 0; y < 8; y++) {
        const uint32_t *upper = square + 2 * y * JPEG_SQUARE, *lower = upper + JPEG_SQUARE;
        for (size_t x = 0; x < 8; x++) {
            uint32_t outer = (upper[2 * x] & 0xff00ff) + (upper[2 * x + 1] & 0xff00ff) +
                             (lower[2 * x] & 0xff00ff) + (lower[2 * x + 1] & 0xff00ff);
            uint32_t green = (upper[2 * x] & 0xff00) + (upper[2 * x + 1] & 0xff00) +
                             (lower[2 * x] & 0xff00) + (lower[2 * x + 1] & 0xff00);
            float low = (float)(int)(outer & 0xffff), high = (float)(int)(outer >> 16);
            float mean = low_weight * low + 0.587f * (float)(int)(green >> 8) + high_weight * high;
            differences[0][y * 8 + x] = (low - mean) * (0.125f / (1 - low_weight));
            differences[1][y * 8 + x] = (high - mean) * (0.125f / (1 - high_weight));
        }
    }
    for (size_t i = 0; i < 4; i++)
        jpeg_add_block(jpeg, brightness + i / 2 * 8 * JPEG_SQUARE + i % 2 * 8, JPEG_SQUARE,
                       &jpeg->last_dc[0]);
    jpeg_add_block(jpeg, differences[!image->is_bgr], 8, &jpeg->last_dc[1]);
    jpeg_add_block(jpeg, differences[image->is_bgr], 8, &jpeg->last_dc[2]);
}

/* From the longest codes, each step shortens the one that saves the most bits for the room that it
 * takes. The code of all ones must stay unused. */
static void jpeg_choose_lengths(const uint32_t *counts, uint8_t *lengths) {
    uint8_t used[JPEG_AC];
    size_t used_count = 0;
    for (size_t symbol = 0; symbol < JPEG_AC; symbol++)
        if (counts[symbol])
            lengths[used[used_count++] = (uint8_t)symbol] = JPEG_LONGEST_CODE;
    for (uint32_t room = (1u << JPEG_LONGEST_CODE) - 1 - (uint32_t)used_count;;) {
        uint64_t best_gain = 0;
        size_t best = 0;
        for (size_t i = 0; i < used_count; i++) {
            uint64_t gain = (uint64_t)counts[used[i]] << lengths[used[i]];
            if (gain > best_gain && 1u << (JPEG_LONGEST_CODE - lengths[used[i]]) <= room) {
                best_gain = gain;
                best = used[i];
            }
        }
        if (!best_gain)
            return;
        room -= 1u << (JPEG_LONGEST_CODE - lengths[best]--);
    }
}

static void jpeg_put_segment(lp_buffer *file, uint8_t marker, const uint8_t *bytes, size_t size) {
    const uint8_t head[] = {0xff, marker, (uint8_t)((size + 2) >> 8), (uint8_t)(size + 2)};
    lp_put_bytes(file, head, sizeof head);
    lp_put_bytes(file, bytes, size);
}

static void jpeg_put_codes(jpeg_encoder *jpeg, lp_buffer *file, size_t first) {
    jpeg_choose_lengths(jpeg->counts + first, jpeg->lengths + first);
    uint8_t table[1 + JPEG_LONGEST_CODE + JPEG_AC] = {(uint8_t)(first ? 0x10 : 0)};
    size_t size = 1 + JPEG_LONGEST_CODE;
    for (unsigned length = 1, code = 0; length <= JPEG_LONGEST_CODE; length++, code *= 2) {
        for (size_t symbol = 0; symbol < JPEG_AC; symbol++) {
            if (jpeg->lengths[first + symbol] != length)
                continue;
            jpeg->codes[first + symbol] = (uint16_t)code++;
            table[length]++;
            table[size++] = (uint8_t)symbol;
        }
    }
    jpeg_put_segment(file, 0xc4, table, size);
}

/* So many bytes from the top. A zero follows each 0xff. */
LP_ALWAYS_INLINE uint8_t *jpeg_put_bits(uint8_t *at, uint32_t bits, unsigned count) {
    LP_UNROLL
    for (unsigned i = 0; i < count; i++, bits <<= 8) {
        at[0] = (uint8_t)(bits >> 24);
        at[1] = 0;
        at += 1 + (bits >> 24 == 0xff);
    }
    return at;
}

static void jpeg_put_symbols(const jpeg_encoder *jpeg, lp_buffer *file) {
    const uint32_t *symbols = (const uint32_t *)(const void *)jpeg->symbols.bytes;
    const size_t count = jpeg->symbols.size / sizeof *symbols;
    uint8_t *at = lp_buffer_room(file, 8 * count + 2);
    if (!at)
        return;
    uint64_t bits = 0;
    unsigned waiting = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned symbol = symbols[i] >> 16, size = symbol & 15;
        bits =
            (bits << jpeg->lengths[symbol] | jpeg->codes[symbol]) << size | (symbols[i] & 0xffff);
        waiting += jpeg->lengths[symbol] + size;
        if (waiting >= 32)
            at = jpeg_put_bits(at, (uint32_t)(bits >> (waiting -= 32)), 4);
    }
    if (waiting)
        at = jpeg_put_bits(at, (uint32_t) ~(~bits << (32 - waiting)), (waiting + 7) / 8);
    file->size = (size_t)(at - file->bytes);
}

typedef struct jpeg_start {
    uint8_t bytes[21];
} jpeg_start;

static jpeg_start jpeg_start_of(unsigned width, unsigned height) {
    /* clang-format off */
    jpeg_start start = {{0xff, 0xd8, 0xff, 0xc0, 0, 17, 8,
                         (uint8_t)(height >> 8), (uint8_t)height, (uint8_t)(width >> 8), (uint8_t)width,
                         3, 1, 0x22, 0, 2, 0x11, 0, 3, 0x11, 0}};
    /* clang-format on */
    return start;
}

void lp_encode_jpeg(lp_buffer *file, const lp_pixels *image, unsigned coarseness) {
    jpeg_encoder jpeg;
    memset(&jpeg, 0, sizeof jpeg);
    jpeg_make_quanta(&jpeg, coarseness);
    for (size_t top = 0; top < image->height; top += JPEG_SQUARE)
        for (size_t left = 0; left < image->width; left += JPEG_SQUARE)
            jpeg_add_square(&jpeg, image, left, top);

    const jpeg_start start = jpeg_start_of(image->width, image->height);
    static const uint8_t scan[] = {3, 1, 0, 2, 0, 3, 0, 0, 63, 0}, end[] = {0xff, 0xd9};
    uint8_t quanta[1 + sizeof jpeg.quanta] = {0};
    memcpy(quanta + 1, jpeg.quanta, sizeof jpeg.quanta);
    lp_put_bytes(file, start.bytes, sizeof start.bytes);
    jpeg_put_segment(file, 0xdb, quanta, sizeof quanta);
    jpeg_put_codes(&jpeg, file, 0);
    jpeg_put_codes(&jpeg, file, JPEG_AC);
    jpeg_put_segment(file, 0xda, scan, sizeof scan);
    jpeg_put_symbols(&jpeg, file);
    lp_put_bytes(file, end, sizeof end);
    file->failed |= jpeg.symbols.failed;
    lp_buffer_free(&jpeg.symbols);
}

bool lp_is_jpeg_of_size(const uint8_t *file, size_t size, unsigned width, unsigned height) {
    const jpeg_start start = jpeg_start_of(width, height);
    return width - 1 < LP_MAX_JPEG_SIDE && height - 1 < LP_MAX_JPEG_SIDE &&
           size > sizeof start.bytes && memcmp(file, start.bytes, sizeof start.bytes) == 0;
}
