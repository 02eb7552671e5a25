#include "query/search.h"

#include "os/tools/system.h"
#include "text/escape.h"

/* Takes one character off the text, and returns it in lower case. */
static uint32_t take_folded(lapse_text *text) {
    uint32_t character = (unsigned char)*text->bytes;
    size_t size = character < 0x80 ? 1 : lp_utf8_decode(*text, &character);
    text->bytes += LP_MAX(size, 1);
    text->size -= LP_MAX(size, 1);
    if (size == 1)
        return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
    return size ? lp_os_lower_case(character) : character;
}

static bool starts_with(lapse_text text, lapse_text start) {
    while (start.size)
        if (!text.size || take_folded(&text) != take_folded(&start))
            return false;
    return true;
}

bool lp_search_finds(const char *search, lapse_text text) {
    if (!search || !*search)
        return true;
    lapse_text rest = lp_text_of(search);
    uint32_t first = take_folded(&rest);
    while (text.size)
        if (take_folded(&text) == first && starts_with(text, rest))
            return true;
    return false;
}

bool lp_search_finds_site(const char *search, const lapse_definition *site) {
    return lp_search_finds(search, lp_text_of(site->name)) ||
           lp_search_finds(search, lp_text_of(site->detail)) ||
           lp_search_finds(search, lp_text_of(site->file));
}
