/* The file. All that comes from the trace is in base64, so no text of it can become markup. */
#include "report/reporter.h"
#include "server/assets.h"

#include <inttypes.h>

/* More than the tags around a part take. */
#define TAG_BYTES 220

size_t lp_size_of_part(size_t packed_size) {
    return TAG_BYTES + (packed_size + 2) / 3 * 4;
}

size_t lp_packed_size_within(size_t size) {
    return (size - LP_MIN(size, TAG_BYTES)) / 4 * 3;
}

static lapse_text asset_named(const char *name) {
    for (const lp_asset *asset = lp_assets; asset->name; asset++)
        if (strcmp(asset->name, name) == 0)
            return (lapse_text){(const char *)asset->bytes, asset->size};
    return lp_text_of("");
}

static void put_base64(lp_buffer *html, lapse_text text) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < text.size; at += 3) {
        size_t count = LP_MIN(text.size - at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)(uint8_t)text.bytes[at + i] << (16 - 8 * i);
        char four[] = {'=', '=', '=', '='};
        for (size_t i = 0; i <= count; i++)
            four[i] = digits[bits >> (18 - 6 * i) & 63];
        lp_put_bytes(html, four, sizeof four);
    }
}

/* The viewer's bundler escapes what would end the element. */
static void put_asset(lp_buffer *html, const char *opening, const char *name, const char *closing) {
    lapse_text text = asset_named(name);
    lp_put_chars(html, opening);
    lp_put_bytes(html, text.bytes, text.size);
    lp_put_chars(html, closing);
}

static void put_part(lp_buffer *html, const lp_kept_part *part) {
    lp_put_chars(html, "<script type=\"application/zlib\"");
    if (part->route)
        lp_put_format(html,
                      " data-route=\"%s\" data-from=\"%" PRId64 "\" data-to=\"%" PRId64
                      "\" data-resolution=\"%" PRId64 "\" data-times=\"%u,%u\"",
                      part->route, part->span.from, part->span.to, part->resolution,
                      part->times.begin, part->times.end);
    lp_put_chars(html, ">");
    put_base64(html, lp_buffer_text(&part->packed));
    lp_put_chars(html, "</script>\n");
}

void lp_write_page(lp_buffer *html, const lp_kept_part *parts, size_t count) {
    lp_put_chars(html, "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                       "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                       "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "
                       "base-uri 'none'; form-action 'none'\">\n"
                       "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                       "<title>Lapse report</title>\n"
                       "<link rel=\"icon\" href=\"data:image/svg+xml;base64,");
    put_base64(html, asset_named("icon.svg"));
    put_asset(html, "\">\n<style>", "viewer.css", "</style>\n");
    for (size_t i = 0; i < count; i++)
        if (parts[i].packed.size)
            put_part(html, &parts[i]);
    put_asset(html, "<script type=\"module\">", "viewer.js", "</script>\n");
    put_asset(html, "<script type=\"text/plain\">\n", "licenses.txt", "</script>\n");
    lp_put_chars(html,
                 "</head>\n<body class=\"report\">\n<p id=\"unopened\">This Lapse report needs "
                 "JavaScript. If it stays like this, save the file and open that in a "
                 "browser.</p>\n</body>\n</html>\n");
}

size_t lp_size_of_bare_page(void) {
    lp_buffer html = {0};
    if (asset_named("viewer.js").size)
        lp_write_page(&html, NULL, 0);
    size_t size = html.size;
    lp_buffer_free(&html);
    return size;
}
