/* library.h on RapidJSON, which is at its fastest when it unescapes strings in place. Nothing here
 * needs the C++ run-time library. */
#include <cstdlib>
#include <new>

#define RAPIDJSON_NEW(type) nullptr /* parsing in place allocates nothing */
#define RAPIDJSON_DELETE(pointer) ((void)(pointer))
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

extern "C" {
#include "convert/json/library.h"
}

using namespace rapidjson;

namespace {

/* The parser recurses. */
const unsigned max_depth = 1000;
const char too_deep[] = "It nests more than 1000 deep.";

/* A source as RapidJSON reads bytes. Past its end come zeros. */
struct byte_stream {
    typedef char Ch;
    lp_input_file *source;
    size_t at = 0, size = 0;
    bool has_ended = false;
    char bytes[4096];

    explicit byte_stream(lp_input_file *from) : source(from) {}
    const Ch *Peek4() const {
        lapse_text head = lp_input_file_head(source);
        return head.size < 4 ? nullptr : head.bytes;
    }
    Ch Take() {
        if (at == size) {
            at = 0;
            size = lp_input_file_read(source, bytes, sizeof bytes);
            has_ended = size == 0;
        }
        return has_ended ? '\0' : bytes[at++];
    }
};

struct handler : BaseReaderHandler<UTF8<>, handler> {
    const lp_json_visitor &visitor;
    void *context;
    unsigned depth = 0;

    handler(const lp_json_visitor &told, void *its_context) : visitor(told), context(its_context) {}
    bool scalar(lp_json_scalar kind, const char *text, size_t size) const {
        visitor.scalar(context, kind, {text, size});
        return true;
    }
    bool open(bool is_object) { return ++depth <= max_depth && visitor.open(context, is_object); }
    bool close(bool is_object) {
        depth--;
        visitor.close(context, is_object);
        return true;
    }

    bool Null() const { return scalar(LP_JSON_NULL, "null", 4); }
    bool Bool(bool is) const { return scalar(LP_JSON_BOOLEAN, is ? "true" : "false", is ? 4 : 5); }
    bool RawNumber(const char *text, SizeType size, bool) const {
        return scalar(LP_JSON_NUMBER, text, size);
    }
    bool String(const char *text, SizeType size, bool) const {
        return scalar(LP_JSON_STRING, text, size);
    }
    bool Key(const char *text, SizeType size, bool) const {
        visitor.key(context, {text, size});
        return true;
    }
    bool StartObject() { return open(true); }
    bool StartArray() { return open(false); }
    bool EndObject(SizeType) { return close(true); }
    bool EndArray(SizeType) { return close(false); }
};

} // namespace

bool lp_looks_like_json(lapse_text head) {
    MemoryStream bytes(head.bytes ? head.bytes : "", head.size);
    AutoUTFInputStream<unsigned, MemoryStream> text(bytes);
    SkipWhitespace(text);
    return text.Peek() == '[' || text.Peek() == '{' || (!text.Peek() && bytes.Tell() == head.size);
}

struct lp_json_decoder {
    byte_stream bytes;
    AutoUTFInputStream<unsigned, byte_stream> units; /* is one unit ahead */
    size_t unit_size, mark_size;

    explicit lp_json_decoder(lp_input_file *source)
        : bytes(source), units(bytes), unit_size(units.GetType() == kUTF8      ? 1
                                                 : units.GetType() <= kUTF16BE ? 2
                                                                               : 4),
          mark_size(!units.HasBOM()  ? 0
                    : unit_size == 1 ? 3
                                     : unit_size) {}
};

lp_json_decoder *lp_json_decoder_create(lp_input_file *source) {
    void *memory = std::malloc(sizeof(lp_json_decoder));
    return memory ? new (memory) lp_json_decoder(source) : nullptr;
}

size_t lp_json_decode(lp_json_decoder *decoder, char *text, size_t room) {
    const size_t longest_character = 4;
    const unsigned replacement_character = 0xfffd;
    byte_stream &bytes = decoder->bytes;
    InsituStringStream out(text);
    char *start = out.PutBegin();
    while (!bytes.has_ended && out.PutEnd(start) + longest_character <= room) {
        if (decoder->unit_size > 1) {
            if (!Transcoder<AutoUTF<unsigned>, UTF8<>>::Transcode(decoder->units, out))
                UTF8<>::Encode(out, replacement_character);
            continue;
        }
        /* UTF-8 is copied, in bulk once `bytes` holds none. */
        out.Put(static_cast<char>(decoder->units.Peek()));
        size_t size = out.PutEnd(start);
        if (bytes.at == bytes.size)
            out.Push(lp_input_file_read(bytes.source, text + size, room - size));
        decoder->units.Take();
    }
    return out.PutEnd(start);
}

size_t lp_json_mark_size(const lp_json_decoder *decoder) {
    return decoder->mark_size;
}

size_t lp_json_source_size(const lp_json_decoder *decoder, lapse_text text) {
    if (decoder->unit_size == 1)
        return text.size;
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned byte = static_cast<unsigned char>(text.bytes[i]);
        size += byte >= 0xf0 ? 4 : (byte & 0xc0) == 0x80 ? 0 : decoder->unit_size;
    }
    return size;
}

lp_json_result lp_json_parse(char *text, const lp_json_visitor *visitor, void *context) {
    const unsigned flags = kParseInsituFlag | kParseStopWhenDoneFlag | kParseNumbersAsStringsFlag |
                           kParseTrailingCommasFlag | kParseNanAndInfFlag;
    InsituStringStream stream(text);
    handler parts(*visitor, context);
    visitor->start(context);
    ParseErrorCode code = Reader().Parse<flags>(stream, parts).Code();
    bool is_sound = code == kParseErrorNone || code == kParseErrorTermination;
    return {stream.Tell(), parts.depth > max_depth ? too_deep
                           : is_sound              ? nullptr
                                                   : GetParseError_En(code)};
}
