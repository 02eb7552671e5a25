/* Sections are spans: the category is the site, and the section's text its run-time name.
 *
 * A section's id has 32 bits and a span 64, so open ones are kept in a table. An id is a serial
 * number whose low bits are its slot, and one that has been left no longer matches there. */
#include "layer.h"

#include <stdio.h>

#define TRACY_SECTION_SLOTS 4096u /* as many spans as may be open */
#define TRACY_SECTION_BUSY UINT32_MAX

typedef struct tracy_section {
    uint32_t id; /* 0 if the slot is free */
    lapse_span span;
} tracy_section;

static tracy_section tracy_sections[TRACY_SECTION_SLOTS];
static uint32_t tracy_last_section;
static lapse_site *tracy_categories[UINT16_MAX + 1];

static lapse_site *tracy_define_category(const char *name) {
    lapse_site description = {name, NULL, NULL, 0, 0, LAPSE_ON, 0, 0};
    return lapse_site_define(&description);
}

void lapse_tracy_section_setup(uint16_t category, const char *format, ...) {
    tracy_name name;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name.text, sizeof name.text, format, arguments);
    va_end(arguments);
    /* Pairs with the acquire in tracy_category. */
    LP_RELEASE(&tracy_categories[category], tracy_define_category(name.text));
}

static lapse_site *tracy_category(uint16_t category) {
    lapse_site *site = LP_ACQUIRE(&tracy_categories[category]);
    if (site)
        return site;
    char name[sizeof "Section 65535"];
    snprintf(name, sizeof name, "Section %u", (unsigned)category);
    return tracy_define_category(category ? name : "Section");
}

/* The acquire pairs with the release by which the slot's last holder gave it up. */
static bool tracy_claim_section(tracy_section *section, uint32_t id) {
    return LP_REPLACE(&section->id, &id, TRACY_SECTION_BUSY);
}

uint32_t lapse_tracy_section_enter(uint16_t category, const char *format, ...) {
    if (!lapse_is_recording())
        return 0;
    tracy_name name;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name.text, sizeof name.text, format, arguments);
    va_end(arguments);
    for (unsigned tries = 0; tries < TRACY_SECTION_SLOTS; tries++) {
        uint32_t id = LP_ADD(&tracy_last_section, 1) + 1;
        tracy_section *section = &tracy_sections[id % TRACY_SECTION_SLOTS];
        if (!id || id == TRACY_SECTION_BUSY || !tracy_claim_section(section, 0))
            continue;
        section->span = lapse_span_begin(tracy_category(category), name.text);
        id = section->span ? id : 0;
        LP_RELEASE(&section->id, id); /* pairs with tracy_claim_section */
        return id;
    }
    lapse_warn("too_many_sections", "a section was left out, because 4,096 were open already");
    return 0;
}

void lapse_tracy_section_leave(uint32_t section) {
    if (!section)
        return;
    tracy_section *slot = &tracy_sections[section % TRACY_SECTION_SLOTS];
    if (section == TRACY_SECTION_BUSY || !tracy_claim_section(slot, section)) {
        lapse_warn("unknown_id", "TracySectionLeave was given a section that was not open");
        return;
    }
    lapse_span_end(slot->span);
    LP_RELEASE(&slot->id, 0); /* pairs with tracy_claim_section */
}
