#include "analysis/import/kineto/event_parser.h"

#include <simdjson.h>

#include "analysis/base/text.h"
#include "analysis/import/kineto/event_fields.h"
#include "analysis/import/kineto/json_tokens.h"

namespace roofwalk {
namespace {

namespace od = simdjson::ondemand;

static_assert(kParserPadding >= simdjson::SIMDJSON_PADDING);

// Converting a result copies it, and stalls on stores just made: a fifth of a load's time.
template <typename Value>
Value& inPlace(simdjson::simdjson_result<Value>& result) {
    if (result.error()) throw simdjson::simdjson_error(result.error());
    return result.value_unsafe();
}

// Reads events from one document. On-Demand would skip unread values unchecked, but whether a
// file earns a warning must not depend on which parser saw it, so this checks every value.
// Invalid JSON throws simdjson_error.
class EventWalker {
public:
    EventWalker(od::document& document, std::string_view text, std::string& keptArgs,
                EventBatch& batch)
        : m_document(document),
          m_hasEscapes(contains(text, "\\")),
          m_keptArgs(keptArgs),
          m_batch(batch) {}

    // Flattened because this loop is half of a load's time, and its steps are too small for calls.
    [[gnu::flatten]] void readEvent(od::object object, std::size_t offset) {
        EventFields fields = m_blank;
        m_keptArgs.clear();
        for (auto member : object) {
            od::field& field = inPlace(member);
            const Key key = keyOf(field);
            od::value& value = field.value();
            if (std::string_view* text = fieldNamed(key, fields)) {
                *text = textOf(value, 2);
            } else if (key.is("args") && value.type() == od::json_type::object) {
                readArguments(value.get_object(), fields);
            } else {
                check(value, 2);
            }
        }
        addEvent(fields, m_keptArgs, offset, m_batch);
    }

private:
    // A key where it lies, up to its closing quote. Comparing it needs no search for that quote.
    struct Key {
        const char* start;

        template <std::size_t kSize>
        bool startsWith(const char (&text)[kSize]) const {
            return std::memcmp(start, text, kSize - 1) == 0;
        }
        template <std::size_t kSize>
        bool is(const char (&text)[kSize]) const {
            return startsWith(text) && start[kSize - 1] == '"';
        }
        std::string_view text() const { return {start, std::strchr(start, '"')}; }
    };

    static std::string_view* fieldNamed(Key key, EventFields& fields) {
        if (key.is("ph")) return &fields.phase;
        if (key.is("cat")) return &fields.category;
        if (key.is("name")) return &fields.event.name.text;
        if (key.is("pid")) return &fields.event.pid;
        if (key.is("tid")) return &fields.event.tid;
        if (key.is("ts")) return &fields.start;
        if (key.is("dur")) return &fields.duration;
        return nullptr;
    }

    void readArguments(od::object args, EventFields& fields) {
        for (auto member : args) {
            od::field& field = inPlace(member);
            const Key key = keyOf(field);
            if (key.startsWith("Python ") || key.is("Ev Idx") ||
                key.is("Record function id")) {  // most of a trace's arguments
                check(field.value(), 3);
            } else if (key.is("name")) {
                fields.argsName = textOf(field.value(), 3);
            } else {
                readArgument(key.text(), jsonOf(field.value(), 3), fields, m_keptArgs);
            }
        }
    }

    Key keyOf(od::field& field) const {
        const Key key{field.key().raw()};
        if (m_hasEscapes) field.unescaped_key().value();
        return key;
    }

    static std::string_view withoutTrailingSpace(std::string_view text) {
        while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
        return text;
    }

    // A string's content; of any other value, its JSON.
    std::string_view textOf(od::value& value, int depth) {
        const std::string_view token = value.raw_json_token();
        if (!token.starts_with('"')) return jsonOf(value, depth);
        if (m_hasEscapes && contains(token, "\\")) return m_batch.text.store(value.get_string());
        value.get_raw_json_string().value();
        return {token.data() + 1, withoutTrailingSpace(token).size() - 2};
    }

    std::string_view jsonOf(od::value& value, int depth) {
        const std::string_view token = value.raw_json_token();
        check(value, depth);
        if (!token.starts_with('[') && !token.starts_with('{')) return withoutTrailingSpace(token);
        return withoutTrailingSpace({token.data(), m_document.current_location().value()});
    }

    // simdjson takes 2"text" for one token, which only two events run together can produce.
    bool hasQuoteStuckOn(std::string_view scalar) const {
        return m_hasEscapes ? contains(scalar, "\"") : withoutTrailingSpace(scalar).back() == '"';
    }

    void check(od::value& value, int depth) {
        const std::string_view token = value.raw_json_token();
        if (startsLikeJsonScalar(token) && !hasQuoteStuckOn(token)) return;
        if (!token.starts_with('"')) {
            checkContainer(value, token.starts_with('['), depth);
        } else if (m_hasEscapes) {
            value.get_string().value();
        } else {
            value.get_raw_json_string().value();
        }
    }

    [[gnu::noinline, gnu::flatten]] void checkContainer(od::value& value, bool isArray, int depth) {
        if (depth > kMaxNesting) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
        if (isArray) {
            for (auto element : value.get_array()) check(inPlace(element), depth + 1);
            return;
        }
        for (auto member : value.get_object()) {
            od::field& field = inPlace(member);
            keyOf(field);
            check(field.value(), depth + 1);
        }
    }

    od::document& m_document;
    EventFields m_blank;  // copied, as GCC would clear a fresh one with a slow string instruction
    bool m_hasEscapes;
    std::string& m_keptArgs;
    EventBatch& m_batch;
};

}  // namespace

struct EventParser::State {
    od::parser parser;
    std::string keptArgs;

    template <typename Read>
    bool parse(std::string_view text, EventBatch& batch, Read read) {
        try {
            od::document document = parser.iterate(text, text.size() + kParserPadding);
            EventWalker walker(document, text, keptArgs, batch);
            read(document, walker);
            return document.current_location().error() == simdjson::OUT_OF_BOUNDS;
        } catch (const simdjson::simdjson_error& error) {
            if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
            return false;
        }
    }
};

void EventBatch::clear() {
    events.clear();
    memory.clear();
    defects = {};
    text.clear();
}

EventParser::EventParser() : m_state(std::make_unique<State>()) {}

EventParser::~EventParser() = default;

bool EventParser::parseArray(std::string_view array, EventBatch& batch) {
    // A hole of zeros inside a number would pass for more of the number.
    if (array.find('\0') != std::string_view::npos) return false;
    return m_state->parse(array, batch, [&](od::document& document, EventWalker& walker) {
        for (od::value element : document.get_array()) {
            const std::size_t offset = element.raw_json_token().data() - array.data() - 1;
            walker.readEvent(element.get_object(), offset);
        }
    });
}

bool EventParser::parseEvent(std::string_view object, std::size_t offset, EventBatch& batch) {
    return m_state->parse(object, batch, [&](od::document& document, EventWalker& walker) {
        walker.readEvent(document.get_object(), offset);
    });
}

}  // namespace roofwalk
