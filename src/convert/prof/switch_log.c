#include "switch_log.h"

static bool is_log_space(char c) {
    return c == ' ' || c == '\t';
}

static lapse_text trim_log_text(lapse_text text) {
    while (text.size && is_log_space(text.bytes[text.size - 1]))
        text.size--;
    for (; text.size && is_log_space(*text.bytes); text.size--)
        text.bytes++;
    return text;
}

/* Takes the first or the last word off a trimmed text. False unless it is a number up to `most`. */
static bool take_log_number(lapse_text *text, bool is_last, uint64_t most, uint64_t *number) {
    size_t size = 0;
    while (size < text->size && !is_log_space(text->bytes[is_last ? text->size - 1 - size : size]))
        size++;
    const char *digits = is_last ? text->bytes + text->size - size : text->bytes;
    *number = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned digit = (unsigned)(digits[i] - '0');
        if (digit > 9 || *number > (most - digit) / 10)
            return false;
        *number = *number * 10 + digit;
    }
    text->bytes += is_last ? 0 : size;
    text->size -= size;
    *text = trim_log_text(*text);
    return size > 0;
}

static bool parse_log_line(lapse_text line, lapse_detail_switch *logged) {
    uint64_t previous, next, process;
    if (!take_log_number(&line, false, UINT64_MAX, &logged->ticks) ||
        !take_log_number(&line, false, UINT32_MAX, &previous) ||
        !take_log_number(&line, false, UINT32_MAX, &next) ||
        !take_log_number(&line, true, UINT32_MAX, &process) || memchr(line.bytes, 0, line.size))
        return false;
    logged->previous_thread = (uint32_t)previous;
    logged->next_thread = (uint32_t)next;
    logged->next_process = (uint32_t)process;
    size_t size = line.size < sizeof logged->next_name ? line.size : sizeof logged->next_name - 1;
    memcpy(logged->next_name, line.bytes, size);
    logged->next_name[size] = '\0';
    return true;
}

void lp_switch_log_end(lp_switch_log *log) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    bool is_too_long = log->size == sizeof log->line;
    size_t skipped = log->size >= 3 && memcmp(log->line, byte_order_mark, 3) == 0 ? 3 : 0;
    lapse_text line = {log->line + skipped, log->size - skipped};
    line = trim_log_text(line);
    log->size = 0;
    log->lines++;
    lapse_detail_switch logged;
    if (!is_too_long && parse_log_line(line, &logged)) {
        log->switches++;
        log->take(log->context, &logged);
    } else if (line.size && !log->bad_lines++) {
        log->first_bad_line = log->lines;
    }
}

void lp_switch_log_read(lp_switch_log *log, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        char byte = ((const char *)bytes)[i];
        if (byte == '\r' || (byte == '\n' && log->last_byte != '\r'))
            lp_switch_log_end(log);
        else if (byte != '\n' && log->size < sizeof log->line)
            log->line[log->size++] = byte;
        log->last_byte = byte;
    }
}
