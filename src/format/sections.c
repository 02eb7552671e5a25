#include "sections.h"

/* With this much room beyond the size of its input, zstd takes its faster, unchecked paths. */
#define SECTION_SLACK 1024

#ifdef LAPSE_HAVE_ZSTD
#define ZSTD_STATIC_LINKING_ONLY /* for ZSTD_customMem, which every version has had */
#include <zstd.h>

/* Below this, zstd's own framing eats what it saves. */
#define SECTION_WORTH_COMPRESSING 96

/* Time deltas are noise around a few values. Matches in them are short and save next to nothing, so
 * zstd is told to hardly look for any and to spend its time on Huffman coding. The parameter that
 * keeps that on has no stable name; a version that refuses it simply searches as usual. */
static void section_choose_effort(ZSTD_CCtx *compressor, lp_section tag) {
    const int huffman_coding_on = 1, skip_when_searching = 4096;
    const bool repeats_at_length = tag == LP_SECTION_DENSE_CODES || tag == LP_SECTION_DENSE_WAYS;
    ZSTD_CCtx_reset(compressor, ZSTD_reset_session_and_parameters);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, repeats_at_length ? 8 : 1);
    if (tag == LP_SECTION_STEPS)
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_minMatch, 7);
    if ((tag == LP_SECTION_DELTAS || tag == LP_SECTION_LOD) &&
        !ZSTD_isError(
            ZSTD_CCtx_setParameter(compressor, ZSTD_c_experimentalParam5, huffman_coding_on))) {
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_targetLength, skip_when_searching);
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_minMatch, 7);
        ZSTD_CCtx_setParameter(compressor, ZSTD_c_hashLog, 6);
    }
}

static void *section_allocate(void *unused, size_t size) {
    (void)unused;
    return lp_malloc(size);
}

static void section_free(void *unused, void *memory) {
    (void)unused;
    lp_free(memory);
}

static const ZSTD_customMem section_allocator = {section_allocate, section_free, NULL};

/* Building a code takes several microseconds, however small the section. These two come with every
 * block of zones, and shrink by only a fifth. */
static bool section_is_negligible(const lp_packer *packer, lp_section tag, size_t size) {
    return (tag == LP_SECTION_SITES || tag == LP_SECTION_LOD) && size < packer->block.size / 16;
}

/* The size, or 0 if it would not be smaller than `size`. */
static size_t section_compress(lp_packer *packer, lp_section tag, uint8_t *to, const uint8_t *bytes,
                               size_t size) {
    if (size < SECTION_WORTH_COMPRESSING || tag == LP_SECTION_BLOCK_STATS ||
        (packer->is_hasty && tag != LP_SECTION_STEPS) || section_is_negligible(packer, tag, size))
        return 0;
    if (!packer->compressor)
        packer->compressor = ZSTD_createCCtx_advanced(section_allocator);
    ZSTD_CCtx *compressor = (ZSTD_CCtx *)packer->compressor;
    if (!compressor)
        return 0;
    section_choose_effort(compressor, tag);
    size_t packed = ZSTD_compress2(compressor, to, size + SECTION_SLACK, bytes, size);
    return ZSTD_isError(packed) || packed >= size ? 0 : packed;
}

static bool section_decompress(lp_unpacker *unpacker, uint8_t *to, size_t size, lp_input packed) {
    if (!unpacker->decompressor)
        unpacker->decompressor = ZSTD_createDCtx_advanced(section_allocator);
    return unpacker->decompressor && ZSTD_decompressDCtx((ZSTD_DCtx *)unpacker->decompressor, to,
                                                         size, packed.at, packed.left) == size;
}
#endif

bool lp_codec_is_known(unsigned codec) {
#ifdef LAPSE_HAVE_ZSTD
    if (codec == LP_CODEC_ZSTD)
        return true;
#endif
    return codec == LP_CODEC_RAW;
}

void lp_pack_begin(lp_packer *packer) {
    lp_buffer_clear(&packer->block);
    lp_buffer_clear(&packer->column);
    packer->codec = LP_CODEC_RAW;
    if (lp_buffer_room(&packer->block, LP_BLOCK_HEADER_SIZE))
        packer->block.size = LP_BLOCK_HEADER_SIZE;
}

void lp_pack_bytes(lp_packer *packer, lp_section tag, const uint8_t *bytes, size_t size) {
    const size_t most_framing = (size_t)4 * LP_MAX_VARINT;
    if (size > LP_MAX_BLOCK_SIZE)
        packer->block.failed = true;
    uint8_t *start =
        size ? lp_buffer_room(&packer->block, most_framing + size + SECTION_SLACK) : NULL;
    if (!start)
        return;
    size_t packed = 0;
#ifdef LAPSE_HAVE_ZSTD
    packed = section_compress(packer, tag, start + most_framing, bytes, size);
#endif
    uint8_t *at = lp_write_varint(start, (uint64_t)tag);
    at = lp_write_varint(at, packed ? LP_CODEC_ZSTD : LP_CODEC_RAW);
    at = lp_write_varint(at, size);
    if (packed) {
        at = lp_write_varint(at, packed);
        bytes = start + most_framing;
        size = packed;
        packer->codec = LP_CODEC_ZSTD;
    }
    memmove(at, bytes, size);
    packer->block.size += (size_t)(at - start) + size;
}

void lp_pack_buffer(lp_packer *packer, lp_section tag, lp_buffer *buffer) {
    packer->block.failed |= buffer->failed;
    lp_pack_bytes(packer, tag, buffer->bytes, buffer->size);
    lp_buffer_clear(buffer);
}

void lp_pack_column(lp_packer *packer, lp_section tag) {
    lp_pack_buffer(packer, tag, &packer->column);
}

bool lp_pack_finish(lp_packer *packer, lp_block_header *header) {
    if (packer->block.failed || packer->block.size > LP_MAX_BLOCK_SIZE)
        return false;
    header->size = (uint32_t)packer->block.size;
    header->codec = packer->codec;
    lp_block_write_header(packer->block.bytes, header);
    return true;
}

void lp_packer_free(lp_packer *packer) {
#ifdef LAPSE_HAVE_ZSTD
    ZSTD_freeCCtx((ZSTD_CCtx *)packer->compressor);
#endif
    packer->compressor = NULL;
    lp_buffer_free(&packer->block);
    lp_buffer_free(&packer->column);
}

typedef struct section_found {
    lp_input stored;
    uint64_t tag, codec, size;
} section_found;

static lp_input section_body(const uint8_t *block) {
    return lp_input_of(block + LP_BLOCK_HEADER_SIZE,
                       lp_block_read_header(block).size - LP_BLOCK_HEADER_SIZE);
}

static section_found section_next(lp_input *body) {
    section_found found;
    found.tag = lp_get_varint(body);
    found.codec = lp_get_varint(body);
    found.size = lp_get_varint(body);
    found.stored =
        lp_get_bytes(body, found.codec == LP_CODEC_RAW ? found.size : lp_get_varint(body));
    return found;
}

static section_found section_find(const uint8_t *block, lp_section tag) {
    lp_input body = section_body(block);
    while (body.left) {
        section_found found = section_next(&body);
        if (found.tag == (uint64_t)tag)
            return found;
    }
    section_found absent = {body, (uint64_t)tag, LP_CODEC_RAW, 0};
    return absent;
}

bool lp_repack_sections(lp_packer *packer, const uint8_t *block) {
    for (lp_input body = section_body(block); body.left;) {
        const uint8_t *start = body.at;
        section_found found = section_next(&body);
        if (body.failed || !lp_codec_is_known((unsigned)LP_MIN(found.codec, UINT8_MAX)))
            return false;
        if (found.codec == LP_CODEC_RAW) {
            lp_pack_bytes(packer, (lp_section)found.tag, found.stored.at, found.stored.left);
        } else {
            lp_put_bytes(&packer->block, start, (size_t)(body.at - start));
            packer->codec = (uint8_t)found.codec;
        }
    }
    return true;
}

bool lp_has_section(const uint8_t *block, lp_section tag) {
    return section_find(block, tag).size != 0;
}

lp_input lp_raw_section(const uint8_t *block, lp_section tag) {
    section_found found = section_find(block, tag);
    if (found.codec != LP_CODEC_RAW)
        lp_input_fail(&found.stored);
    return found.stored;
}

lp_input lp_unpack_section(lp_unpacker *unpacker, const uint8_t *block, lp_section tag, size_t most,
                           lp_buffer *into) {
    section_found found = section_find(block, tag);
    lp_input failed = {NULL, 0, true};
    lp_buffer_clear(into);
    if (found.stored.failed || found.size > most)
        return failed;
    if (found.codec == LP_CODEC_RAW) {
        lp_put_bytes(into, found.stored.at, found.stored.left);
        return into->failed ? failed : lp_input_of(into->bytes, into->size);
    }
#ifdef LAPSE_HAVE_ZSTD
    size_t size = (size_t)found.size;
    if (found.codec == LP_CODEC_ZSTD && lp_buffer_room(into, size) &&
        section_decompress(unpacker, into->bytes, size, found.stored)) {
        into->size = size;
        return lp_input_of(into->bytes, size);
    }
#else
    (void)unpacker;
#endif
    return failed;
}

void lp_unpacker_free(lp_unpacker *unpacker) {
#ifdef LAPSE_HAVE_ZSTD
    ZSTD_freeDCtx((ZSTD_DCtx *)unpacker->decompressor);
#endif
    unpacker->decompressor = NULL;
}
