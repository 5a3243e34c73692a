#include "analysis/base/json_file.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/spelling.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {

struct JsonValue::File {
    std::string title;
    nlohmann::json root;
    bool looksLikeTrace = false;

    [[noreturn]] void refuse(std::string_view cause) const {
        throw Error(
            fmt::format("{} {}.{}", title, cause, looksLikeTrace ? " It looks like a trace." : ""));
    }
};

namespace {

// "line 3, column 7: syntax error …", without the library's own prefix.
std::string syntaxMistake(const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    const std::size_t line = message.find("line ");
    const std::size_t start = line == std::string_view::npos ? message.find("] ") + 2 : line;
    return elide(validUtf8(message.substr(start)), 240);
}

// The first key that an object gives twice, as JSON. After each object the parser looks through all
// that it has kept beside it, which makes a long list cost n², so this pass keeps nothing.
std::optional<std::string> repeatedKey(std::string_view text) {
    using Event = nlohmann::json::parse_event_t;
    std::optional<std::string> repeated;
    std::vector<std::set<std::string>> openObjects;
    const auto watchKeys = [&](int, Event event, const nlohmann::json& key) {
        if (event == Event::object_start) openObjects.emplace_back();
        if (event == Event::object_end) openObjects.pop_back();
        if (event == Event::key && !openObjects.back().insert(key.get<std::string>()).second) {
            if (!repeated) repeated = key.dump();
        }
        return event == Event::object_start || event == Event::array_start || event == Event::key;
    };
    std::ignore = nlohmann::json::parse(text, watchKeys, true, true);
    return repeated;
}

// People also leave off a key's unit, or the s of a plural.
std::optional<std::string_view> keyMeant(std::string_view typed,
                                         std::initializer_list<std::string_view> keys) {
    if (const auto nearest = nearestSpelling(typed, keys)) return nearest;
    const auto firstWord = [](std::string_view key) { return key.substr(0, key.find('_')); };
    std::vector<std::string_view> firstWords;
    for (const std::string_view key : keys) firstWords.push_back(firstWord(key));
    const auto word = nearestSpelling(firstWord(typed), firstWords);
    if (!word) return std::nullopt;
    return *std::ranges::find(keys, *word, firstWord);
}

}  // namespace

JsonValue::JsonValue(std::shared_ptr<const File> file, const nlohmann::json& value,
                     std::string place)
    : m_file(std::move(file)), m_value(&value), m_place(std::move(place)) {}

JsonValue JsonValue::read(const std::filesystem::path& path, std::string_view what) {
    return parse(readTextFile(path, 2 * kMostBytes), what, path);
}

JsonValue JsonValue::parse(std::string_view text, std::string_view what,
                           const std::filesystem::path& origin) {
    const auto file = std::make_shared<File>();
    file->title = fmt::format("The {} {}", what, quotedPath(origin));
    const bool isGzip = text.starts_with("\x1F\x8B");
    file->looksLikeTrace = isGzip || containsAny(text, {"\"traceEvents\"", "\"ph\":"});
    if (text.size() > kMostBytes)
        file->refuse(fmt::format("is larger than the limit of {} MiB", kMostBytes >> 20));
    if (isGzip) file->refuse("is gzipped, but must be plain JSON");
    try {
        file->root = nlohmann::json::parse(text, nullptr, true, true);
    } catch (const nlohmann::json::exception& error) {
        file->refuse("is not valid JSON: " + syntaxMistake(error));
    }
    if (const auto key = repeatedKey(text))
        file->refuse(fmt::format("gives {} twice in one object", *key));
    return {file, file->root, ""};
}

void JsonValue::fail(std::string_view mistake) const {
    m_file->refuse(fmt::format("has a mistake at {}: {}",
                               m_place.empty() ? "its top level" : m_place, mistake));
}

void JsonValue::expect(bool holds, std::string_view kind, std::string_view advice) const {
    if (holds) return;
    const std::string container = m_value->is_array() ? "a list" : "an object";
    fail(fmt::format("expected {}, but found {}{}{}", kind,
                     m_value->is_structured() ? container : elide(m_value->dump(), 60),
                     advice.empty() ? "" : "; ", advice));
}

JsonValue JsonValue::member(std::string_view key, const nlohmann::json& value) const {
    return {m_file, value, fmt::format("{}{}{}", m_place, m_place.empty() ? "" : ".", key)};
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
    expect(m_value->is_object(), "an object");
    const auto found = m_value->find(std::string(key));
    if (found == m_value->end() || found->is_null()) return std::nullopt;
    return member(key, *found);
}

JsonValue JsonValue::operator[](std::string_view key) const {
    auto found = find(key);
    if (!found) fail(fmt::format("\"{}\" is missing", key));
    return std::move(*found);
}

std::vector<std::pair<std::string, JsonValue>> JsonValue::members() const {
    expect(m_value->is_object(), "an object");
    std::vector<std::pair<std::string, JsonValue>> all;
    for (const auto& [key, value] : m_value->items()) {
        if (!value.is_null()) all.emplace_back(key, member(key, value));
    }
    return all;
}

void JsonValue::allowOnly(std::initializer_list<std::string_view> keys) const {
    for (const auto& [key, value] : members()) {
        if (isOneOf(key, keys) || isOneOf(key, {"comment", "$schema"})) continue;
        const auto meant = keyMeant(key, keys);
        value.fail(fmt::format("unknown key{}; the keys here are {}",
                               meant ? fmt::format(", perhaps for \"{}\"", *meant) : "",
                               fmt::join(keys.begin(), keys.end(), ", ")));
    }
}

void JsonValue::requireFormat(int newest) const {
    const auto format = find("format");
    if (format && format->number(1, 1e9) > newest) {
        format->fail(fmt::format("this Roofwalk reads up to format {}; use a newer one", newest));
    }
}

bool JsonValue::isNumber() const {
    return m_value->is_number();
}

bool JsonValue::isText() const {
    return m_value->is_string();
}

std::vector<JsonValue> JsonValue::items() const {
    if (!m_value->is_array()) return {*this};
    std::vector<JsonValue> all;
    for (const nlohmann::json& item : *m_value) {
        all.push_back({m_file, item, fmt::format("{}[{}]", m_place, all.size())});
    }
    return all;
}

std::string JsonValue::text() const {
    expect(m_value->is_string() && !trim(m_value->get_ref<const std::string&>()).empty(), "text");
    return std::string(trim(m_value->get_ref<const std::string&>()));
}

std::string JsonValue::exactText() const {
    expect(isText(), "text");
    return m_value->get<std::string>();
}

std::int64_t JsonValue::wholeNumber() const {
    constexpr double kLargestExact = 0x1p53;
    std::optional<std::int64_t> whole = isText() ? parseInteger(trim(exactText())) : std::nullopt;
    if (isNumber()) {
        const auto value = m_value->get<double>();
        if (value == std::trunc(value) && std::abs(value) <= kLargestExact)
            whole = std::llround(value);
    }
    expect(whole.has_value(), "a whole number");
    return *whole;
}

std::vector<std::string> JsonValue::texts(std::string_view key) const {
    std::vector<std::string> all;
    if (const auto list = find(key)) {
        for (const JsonValue& item : list->items()) all.push_back(item.text());
    }
    return all;
}

double JsonValue::number(double least, double most, std::string_view advice) const {
    expect(isNumber() && m_value->get<double>() >= least && m_value->get<double>() <= most,
           fmt::format("a number from {} to {}", least, most), advice);
    return m_value->get<double>();
}

bool JsonValue::flag() const {
    expect(m_value->is_boolean(), "true or false");
    return m_value->get<bool>();
}

}  // namespace roofwalk
