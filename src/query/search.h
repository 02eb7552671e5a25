/* What a person types into a search box: part of a text, in any case. */
#ifndef LAPSE_QUERY_SEARCH_H
#define LAPSE_QUERY_SEARCH_H

#include <lapse/model.h>
#include <stdbool.h>

/* A null or empty `search` is in every text. */
bool lp_search_finds(const char *search, lapse_text text);
/* In its name, its function or its file. */
bool lp_search_finds_site(const char *search, const lapse_definition *site);

#endif
