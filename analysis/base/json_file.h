#pragma once

#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace roofwalk {

// A value in a JSON file that people write by hand, with its place: "rules[2].category".
// Every accessor throws an Error that names the file, the place and what was expected there.
class JsonValue {
public:
    // Some 200 times the built-in rules, and small enough to be read at once.
    static constexpr std::size_t kMostBytes = 4 << 20;

    static JsonValue read(const std::filesystem::path& path, std::string_view what);
    // Allows comments, and refuses a key given twice. `what` is the kind of file: "GPU file".
    static JsonValue parse(std::string_view text, std::string_view what,
                           const std::filesystem::path& origin);

    [[noreturn]] void fail(std::string_view mistake) const;

    // Of an object. A member that is null counts as absent.
    JsonValue operator[](std::string_view key) const;
    std::optional<JsonValue> find(std::string_view key) const;
    std::vector<std::pair<std::string, JsonValue>> members() const;
    // So that a misspelt key is not silently ignored.
    void allowOnly(std::initializer_list<std::string_view> keys) const;
    // Checks "format", which is 1 if left out.
    void requireFormat(int newest) const;

    bool isNumber() const;
    bool isText() const;
    std::vector<JsonValue> items() const;  // a lone value is a list of one
    std::string text() const;
    std::string exactText() const;  // with its spaces, and even if empty
    // Also from its digits as text, the only form in which other programs keep more than 53 bits.
    std::int64_t wholeNumber() const;
    std::vector<std::string> texts(std::string_view key) const;  // none if `key` is absent
    // `advice` ends the message if the number is out of range.
    double number(double least, double most, std::string_view advice = {}) const;
    bool flag() const;

private:
    struct File;
    JsonValue(std::shared_ptr<const File> file, const nlohmann::json& value, std::string place);
    JsonValue member(std::string_view key, const nlohmann::json& value) const;
    void expect(bool holds, std::string_view kind, std::string_view advice = {}) const;

    std::shared_ptr<const File> m_file;
    const nlohmann::json* m_value;
    std::string m_place;
};

}  // namespace roofwalk
