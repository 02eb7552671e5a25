#include "block.h"

#include "../base/crc32c.h"

enum {
    BLOCK_TYPE_AT = 4,
    BLOCK_CODEC_AT = 5,
    BLOCK_FAMILY_AT = 6,
    BLOCK_SIZE_AT = 8,
    BLOCK_TRACK_AT = 12,
    BLOCK_FIRST_TIME_AT = 16,
    BLOCK_LAST_TIME_AT = 24,
    BLOCK_BODY_CRC_AT = 32,
    BLOCK_HEADER_CRC_AT = 36
};

enum {
    FILE_HEADER_VERSION_AT = 8,
    FILE_HEADER_CRC_AT = 12,
    FILE_HEADER_START_AT = 16,
    FILE_HEADER_RECORDING_AT = 24
};

static uint32_t block_body_crc(const uint8_t *bytes, size_t size) {
    return lp_crc32c(bytes + LP_BLOCK_HEADER_SIZE, size - LP_BLOCK_HEADER_SIZE);
}

lp_block_header lp_block_read_header(const uint8_t *bytes) {
    lp_block_header header;
    header.type = bytes[BLOCK_TYPE_AT];
    header.codec = bytes[BLOCK_CODEC_AT];
    header.family = (uint16_t)(bytes[BLOCK_FAMILY_AT] | bytes[BLOCK_FAMILY_AT + 1] << 8);
    header.size = lp_read_u32(bytes + BLOCK_SIZE_AT);
    header.track = lp_read_u32(bytes + BLOCK_TRACK_AT);
    header.first_time = (int64_t)lp_read_u64(bytes + BLOCK_FIRST_TIME_AT);
    header.last_time = (int64_t)lp_read_u64(bytes + BLOCK_LAST_TIME_AT);
    return header;
}

void lp_block_write_header(uint8_t *bytes, const lp_block_header *header) {
    lp_write_fixed(bytes, lp_read_u32((const uint8_t *)LP_BLOCK_MAGIC), LP_BLOCK_MAGIC_SIZE);
    bytes[BLOCK_TYPE_AT] = header->type;
    bytes[BLOCK_CODEC_AT] = header->codec;
    lp_write_fixed(bytes + BLOCK_FAMILY_AT, header->family, 2);
    lp_write_fixed(bytes + BLOCK_SIZE_AT, header->size, 4);
    lp_write_fixed(bytes + BLOCK_TRACK_AT, header->track, 4);
    lp_write_fixed(bytes + BLOCK_FIRST_TIME_AT, (uint64_t)header->first_time, 8);
    lp_write_fixed(bytes + BLOCK_LAST_TIME_AT, (uint64_t)header->last_time, 8);
    lp_write_fixed(bytes + BLOCK_BODY_CRC_AT, block_body_crc(bytes, header->size), 4);
    lp_write_fixed(bytes + BLOCK_HEADER_CRC_AT, lp_crc32c(bytes, BLOCK_HEADER_CRC_AT), 4);
}

void lp_write_time_mark(uint8_t bytes[LP_BLOCK_HEADER_SIZE], int64_t time) {
    time = lp_clamp_time(time);
    lp_block_header mark = {
        LP_TYPE_TIME_MARK, LP_CODEC_RAW, 0, LP_BLOCK_HEADER_SIZE, 0, time, time};
    lp_block_write_header(bytes, &mark);
}

size_t lp_block_size(const uint8_t *header) {
    if (memcmp(header, LP_BLOCK_MAGIC, LP_BLOCK_MAGIC_SIZE) != 0 ||
        lp_read_u32(header + BLOCK_HEADER_CRC_AT) != lp_crc32c(header, BLOCK_HEADER_CRC_AT))
        return 0;
    lp_block_header fields = lp_block_read_header(header);
    bool possible = fields.size >= LP_BLOCK_HEADER_SIZE && fields.size <= LP_MAX_BLOCK_SIZE &&
                    fields.first_time >= -LP_MAX_TIME && fields.first_time <= fields.last_time &&
                    fields.last_time <= LP_MAX_TIME;
    return possible ? fields.size : 0;
}

bool lp_block_is_intact(const uint8_t *bytes, size_t size) {
    return size >= LP_BLOCK_HEADER_SIZE && lp_block_size(bytes) == size &&
           lp_read_u32(bytes + BLOCK_BODY_CRC_AT) == block_body_crc(bytes, size);
}

static uint32_t file_header_crc(const uint8_t *bytes) {
    return lp_crc32c(bytes + FILE_HEADER_START_AT, LP_FILE_HEADER_SIZE - FILE_HEADER_START_AT);
}

void lp_file_write_header(uint8_t *bytes, const lp_file_header *header) {
    lp_write_fixed(bytes, lp_read_u64((const uint8_t *)LP_FILE_MAGIC), LP_FILE_MAGIC_SIZE);
    lp_write_fixed(bytes + FILE_HEADER_VERSION_AT, header->version, 4);
    lp_write_fixed(bytes + FILE_HEADER_START_AT, (uint64_t)lp_clamp_time(header->start_time), 8);
    lp_write_fixed(bytes + FILE_HEADER_RECORDING_AT, header->recording_id, 8);
    lp_write_fixed(bytes + FILE_HEADER_CRC_AT, file_header_crc(bytes), 4);
}

bool lp_file_read_header(const uint8_t *bytes, lp_file_header *header) {
    header->version = lp_read_u32(bytes + FILE_HEADER_VERSION_AT);
    header->start_time = lp_clamp_time((int64_t)lp_read_u64(bytes + FILE_HEADER_START_AT));
    header->recording_id = lp_read_u64(bytes + FILE_HEADER_RECORDING_AT);
    return lp_read_u32(bytes + FILE_HEADER_CRC_AT) == file_header_crc(bytes);
}
