/* Escaping and units, at their edges. */
#include "analysis/answers.h"
#include "text/escape.h"
#include "text/units.h"

static void assert_escapes(void (*escape)(lp_buffer *, lapse_text), const char *text,
                           const char *expected) {
    lp_buffer out = {0};
    escape(&out, lp_text_of(text));
    assert_string_equal(lp_buffer_chars(&out), expected);
    lp_buffer_free(&out);
}

TEST(invalid_utf8_is_spelled_out) {
    assert_escapes(lp_escape_terminal, "é€😀", "é€😀");
    assert_escapes(lp_escape_terminal, "\xc0\xaf", "\\xc0\\xaf");
    assert_escapes(lp_escape_terminal, "\xe0\x9f\xbf", "\\xe0\\x9f\\xbf");
    assert_escapes(lp_escape_terminal, "\xed\xa0\x80", "\\xed\\xa0\\x80");
    assert_escapes(lp_escape_terminal, "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80");
    assert_escapes(lp_escape_terminal, "cut\xe2\x82", "cut\\xe2\\x82");
    assert_escapes(lp_escape_json, "\xff\"\\\n\x7f", "\"\\\\xff\\\"\\\\\\n\\u007f\"");
}

TEST(csv_guards_formulas_reversibly) {
    const char *const cases[][2] = {{"=a", "'=a"},       {"+a", "'+a"},   {"-a", "'-a"},
                                    {"@a", "'@a"},       {" =a", "' =a"}, {"\t=a", "\"'\t=a\""},
                                    {"'=a", "''=a"},     {"'a", "'a"},    {"a=b", "a=b"},
                                    {"a;=b", "\"a;=b\""}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_escapes(lp_escape_csv, cases[i][0], cases[i][1]);
}

TEST(units_roll_over) {
    const struct {
        int64_t ns;
        const char *label;
    } cases[] = {{0, "0 ns"},
                 {999, "999 ns"},
                 {1000, "1.00 us"},
                 {9996, "10.0 us"},
                 {999499, "999 us"},
                 {999500, "1.00 ms"},
                 {-16666667, "-16.7 ms"},
                 {185000 * MS, "3m 05s"},
                 {7199000 * MS, "2h 00m"},
                 {INT64_MIN, "-2562047h 47m"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(lp_duration_label(cases[i].ns).text, cases[i].label);
    assert_string_equal(lp_bytes_label(1536).text, "1.50 KiB");
    assert_string_equal(lp_count_label(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(lp_real_label(0.1 + 0.2).text, "0.30000000000000004");
}
