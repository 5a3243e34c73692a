#include "analysis/import/kineto/event_parser.h"

#include <simdjson.h>

#include "analysis/base/text.h"
#include "analysis/import/kineto/add_event.h"
#include "analysis/import/kineto/event_layouts.h"
#include "analysis/import/kineto/json_tokens.h"

namespace roofwalk {
namespace {

namespace od = simdjson::ondemand;

// How deep in an event a key is. Only the first two mean anything.
enum class KeyLevel : std::uint8_t { Event, Arguments, Other };

Field fieldAt(KeyLevel level, std::string_view key) {
    if (level == KeyLevel::Other) return Field::Unused;
    return level == KeyLevel::Event ? eventField(key) : argumentField(key);
}

std::string_view jsonOfValue(od::value value) {
    if (value.type() == od::json_type::array) return trim(od::array(value).raw_json().value());
    if (value.type() == od::json_type::object) return trim(od::object(value).raw_json().value());
    return trim(value.raw_json_token());
}

// Objects are opened where that shows a layout. Invalid JSON throws simdjson_error.
void listMembers(od::object object, KeyLevel level, std::vector<Member>& members) {
    for (od::field member : object) {
        const char* start = member.key().raw();
        const std::string_view key(start, std::strchr(start, '"'));
        const Field field = fieldAt(level, key);
        od::value value = member.value();
        if (field == Field::Unused && level != KeyLevel::Other &&
            value.type() == od::json_type::object) {
            const bool holdsArguments = level == KeyLevel::Event && key == "args";
            listMembers(value.get_object(), holdsArguments ? KeyLevel::Arguments : KeyLevel::Other,
                        members);
        } else {
            members.push_back({field, key, jsonOfValue(value)});
        }
    }
}

// simdjson reads a little past the end of its text.
std::string_view paddedCopy(std::string_view text, TextArena& arena) {
    static const std::string kPadding(simdjson::SIMDJSON_PADDING, ' ');
    return arena.store(text, kPadding).substr(0, text.size());
}

}  // namespace

class EventParser::State {
public:
    std::size_t readKnown(std::string_view text, std::size_t at, EventBatch& batch) {
        for (at = skipSpace(text, at); at < text.size(); at = skipSpace(text, at)) {
            const std::size_t length = m_layouts.match(text.substr(at), m_values);
            if (length == 0 || !text.substr(at + length).starts_with(',')) break;
            addValues(at, batch);
            at += length + 1;
        }
        return at;
    }

    bool readNew(std::string_view event, std::size_t offset, EventBatch& batch) {
        event = paddedCopy(event, batch.text);
        std::vector<Member> members;
        try {
            od::document document = parse(event);
            listMembers(document.get_object(), KeyLevel::Event, members);
        } catch (const simdjson::simdjson_error&) {
            return false;
        }
        m_layouts.learn(event, members);
        m_values.clear();
        for (const Member& member : members) m_values.add(member);
        m_values.mayHaveEscapes = true;
        addValues(offset, batch);
        return true;
    }

private:
    od::document parse(std::string_view padded) {
        auto document = m_parser.iterate(padded, padded.size() + simdjson::SIMDJSON_PADDING);
        if (document.error() == simdjson::MEMALLOC) throw std::bad_alloc();
        return document;
    }

    void addValues(std::size_t offset, EventBatch& batch) {
        if (m_values.mayHaveEscapes) undoEscapes(batch.text);
        addEvent(m_values, offset, batch);
    }

    void undoEscapes(TextArena& arena) {
        for (const Field field : {Field::Phase, Field::Category, Field::Name, Field::Process,
                                  Field::Thread, Field::NameArgument}) {
            const std::string_view value = m_values.json(field);
            if (!value.starts_with('"') || !contains(value, "\\")) continue;
            const std::string content(parse(paddedCopy(value, arena)).get_string().value());
            m_values.add({.field = field, .json = arena.store('"' + content, "\"")});
        }
    }

    od::parser m_parser;
    EventLayouts m_layouts;
    EventValues m_values;
};

EventParser::EventParser() : m_state(std::make_unique<State>()) {}

EventParser::~EventParser() = default;

std::size_t EventParser::readKnown(std::string_view text, std::size_t at, EventBatch& batch) {
    return m_state->readKnown(text, at, batch);
}

bool EventParser::readNew(std::string_view event, std::size_t offset, EventBatch& batch) {
    return m_state->readNew(event, offset, batch);
}

}  // namespace roofwalk
