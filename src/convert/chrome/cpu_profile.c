#include "convert/chrome/cpu_profile.h"

#include "convert/chrome/js_profile.h"
#include "convert/json/numbers.h"
#include "convert/json/repair.h"
#include "format/block.h"
#include "os/tools/temporary.h"
#include "text/text.h"

#include <errno.h>

enum {
    NUMBERS_AT_ONCE = 1024,
    /* As a ProfileChunk has them. */
    NODE_LIST_DEPTH = 3
};

typedef struct profile_parser {
    lp_json_reader *reader;
    lp_relay *relay;
    lp_js_profile profile;
    char key[16]; /* of the member that is being read */
    bool is_in_nodes;
    unsigned depth;
    FILE *samples, *deltas;
    uint64_t sample_count;
    int64_t start, end;
    lp_cpu_profile_result result;
} profile_parser;

static const char *const first_keys[] = {"\"nodes\"", "\"startTime\"", "\"endTime\"",
                                         "\"timeDeltas\""};

bool lp_starts_like_cpu_profile(lapse_text text) {
    const char *quote = memchr(text.bytes, '"', text.size);
    const size_t rest = quote ? text.size - (size_t)(quote - text.bytes) : 0;
    if (!quote || memchr(text.bytes, '[', text.size - rest) ||
        memmem(text.bytes, text.size, "\"traceEvents\"", sizeof "\"traceEvents\"" - 1))
        return false;
    for (size_t i = 0; i < sizeof first_keys / sizeof *first_keys; i++)
        if (rest >= strlen(first_keys[i]) &&
            memcmp(quote, first_keys[i], strlen(first_keys[i])) == 0)
            return true;
    return false;
}

static void on_start(void *context) {
    profile_parser *self = context;
    self->depth = NODE_LIST_DEPTH;
    lp_js_profile_clear(&self->profile);
    if (self->is_in_nodes)
        lp_js_profile_key(&self->profile, lp_text_of("nodes"), NODE_LIST_DEPTH - 1);
}

static bool on_open(void *context, bool is_object) {
    profile_parser *self = context;
    (void)is_object;
    lp_js_profile_open(&self->profile, ++self->depth);
    return true;
}

static void on_close(void *context, bool is_object) {
    (void)is_object;
    ((profile_parser *)context)->depth--;
}

static void on_key(void *context, lapse_text key) {
    profile_parser *self = context;
    lp_js_profile_key(&self->profile, key, self->depth);
}

static void on_scalar(void *context, lp_json_scalar kind, lapse_text text) {
    profile_parser *self = context;
    (void)kind;
    if (self->depth > NODE_LIST_DEPTH)
        lp_js_profile_scalar(&self->profile, text);
    else if (!self->is_in_nodes)
        (void)snprintf(self->key, sizeof self->key, "%.*s",
                       (int)LP_MIN(text.size, sizeof self->key), text.bytes);
}

static void pass_on(profile_parser *self) {
    /* Equal ids make it the main thread. */
    static const lp_chrome_event owner = {.pid = {true, 1, {0}}, .tid = {true, 1, {0}}};
    if (!lp_js_profile_pass_on(&self->profile, &owner, self->relay))
        self->result.error = ENOMEM;
    lp_js_profile_clear(&self->profile);
}

static bool goes_on(const profile_parser *self) {
    return !self->result.fault.cause && !self->result.error && !lp_relay_is_refused(self->relay);
}

/* An object, an array or a string. */
static void read_value(profile_parser *self) {
    static const lp_json_visitor visitor = {on_start, on_open, on_close, on_key, on_scalar};
    self->result.fault = lp_json_read(self->reader, &visitor, self);
    if (goes_on(self))
        pass_on(self);
}

/* What lies ahead, from the first byte that is no separator. The end of the text is a fault. */
static lapse_text next_token(profile_parser *self) {
    for (lapse_text ahead; (ahead = lp_json_ahead(self->reader)).size;) {
        if (!lp_is_json_space(*ahead.bytes) && *ahead.bytes != ',' && *ahead.bytes != ':')
            return ahead;
        lp_json_skip(self->reader, 1);
    }
    self->result.fault = (lp_json_fault){"It ends there.", lp_json_position(self->reader), true};
    return lp_text_of("}");
}

/* A number or a word, which is the fault if `decimals` is not negative and it is no number. */
static int64_t read_scalar(profile_parser *self, lapse_text ahead, int decimals) {
    size_t size = 1;
    while (size < ahead.size && !strchr(",]} \t\r\n", ahead.bytes[size]))
        size++;
    int64_t number = 0;
    if (decimals >= 0 && (size == ahead.size ||
                          !lp_parse_scaled((lapse_text){ahead.bytes, size}, decimals, &number)))
        self->result.fault = (lp_json_fault){"A number should stand there.",
                                             lp_json_position(self->reader), size == ahead.size};
    lp_json_skip(self->reader, size);
    return lp_clamp_time(number);
}

/* `numbers` is null for the nodes. Returns how many members it has. */
static uint64_t read_list(profile_parser *self, FILE *numbers, int decimals) {
    uint64_t count = 0;
    self->is_in_nodes = !numbers;
    lp_json_skip(self->reader, 1);
    for (lapse_text ahead;
         goes_on(self) && *(ahead = next_token(self)).bytes != ']' && goes_on(self); count++) {
        if (!numbers) {
            read_value(self);
            continue;
        }
        const int64_t number = read_scalar(self, ahead, decimals);
        if (goes_on(self) && fwrite(&number, sizeof number, 1, numbers) != 1)
            self->result.error = errno;
    }
    if (goes_on(self))
        lp_json_skip(self->reader, 1);
    self->is_in_nodes = false;
    return count;
}

static void read_member(profile_parser *self) {
    read_value(self);
    if (!goes_on(self))
        return;
    const lapse_text ahead = next_token(self);
    if (!goes_on(self))
        return;
    const bool is_list = ahead.size && *ahead.bytes == '[';
    if (is_list && strcmp(self->key, "nodes") == 0)
        read_list(self, NULL, 0);
    else if (is_list && strcmp(self->key, "samples") == 0)
        self->sample_count += read_list(self, self->samples, 0);
    else if (is_list && strcmp(self->key, "timeDeltas") == 0)
        read_list(self, self->deltas, 3);
    else if (strcmp(self->key, "startTime") == 0)
        self->start = read_scalar(self, ahead, 3);
    else if (strcmp(self->key, "endTime") == 0)
        self->end = read_scalar(self, ahead, 3);
    else if (is_list || *ahead.bytes == '{' || *ahead.bytes == '"')
        read_value(self);
    else
        read_scalar(self, ahead, -1);
}

/* Samples that have no times, as in a file that is cut short, are evenly spaced. */
static void pass_on_samples(profile_parser *self) {
    if (fflush(self->samples) || fflush(self->deltas)) {
        self->result.error = errno;
        return;
    }
    rewind(self->samples);
    rewind(self->deltas);
    const int64_t usual_interval = 1000000,
                  interval = self->end > self->start && self->sample_count
                                 ? (self->end - self->start) / (int64_t)self->sample_count
                                 : usual_interval;
    self->profile.start = (lp_chrome_time){true, self->start};
    int64_t samples[NUMBERS_AT_ONCE], deltas[NUMBERS_AT_ONCE];
    for (size_t count; !self->result.error &&
                       (count = fread(samples, sizeof *samples, NUMBERS_AT_ONCE, self->samples));) {
        for (size_t i = fread(deltas, sizeof *deltas, count, self->deltas); i < count; i++)
            deltas[i] = interval;
        lp_put_bytes(&self->profile.samples, samples, count * sizeof *samples);
        lp_put_bytes(&self->profile.deltas, deltas, count * sizeof *deltas);
        pass_on(self);
        self->result.samples += count;
    }
}

lp_cpu_profile_result lp_cpu_profile_parse(lp_json_reader *reader, lp_relay *relay) {
    profile_parser self = {.reader = reader, .relay = relay, .samples = lp_temporary_file()};
    self.deltas = self.samples ? lp_temporary_file() : NULL;
    self.result.error = self.deltas ? 0 : errno;
    if (*next_token(&self).bytes == '{')
        lp_json_skip(reader, 1);
    while (goes_on(&self) && *next_token(&self).bytes != '}')
        read_member(&self);
    lp_js_profile_clear(&self.profile);
    if (self.deltas && !self.result.error)
        pass_on_samples(&self);
    lp_js_profile_free(&self.profile);
    if (self.samples)
        (void)fclose(self.samples);
    if (self.deltas)
        (void)fclose(self.deltas);
    return self.result;
}
