#include "analysis/base/json_fields.h"

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {
namespace {

using nlohmann::json;

// Python's json module writes NaN and Infinity, which JSON does not have.
std::string withoutPythonConstants(std::string text) {
    for (const std::string_view constant : {": NaN", ": Infinity", ": -Infinity"}) {
        for (auto at = text.find(constant); at != std::string::npos; at = text.find(constant, at)) {
            text.replace(at, constant.size(), fmt::format("{:{}}", ":null", constant.size()));
        }
    }
    return text;
}

}  // namespace

const json& field(const json& object, std::string_view key) {
    static const json kNull;
    const auto found = object.find(std::string(key));
    return found == object.end() ? kNull : *found;
}

const json& listField(const json& object, std::string_view key) {
    static const json kEmpty = json::array();
    const json& value = field(object, key);
    return value.is_array() ? value : kEmpty;
}

std::string textField(const json& object, std::string_view key) {
    const json& value = field(object, key);
    return value.is_string() ? value.get<std::string>() : "";
}

std::vector<std::string> textsField(const json& object, std::string_view key) {
    std::vector<std::string> texts;
    for (const json& item : listField(object, key)) {
        if (item.is_string()) texts.push_back(item.get<std::string>());
    }
    return texts;
}

std::optional<double> numberField(const json& object, std::string_view key) {
    const json& value = field(object, key);
    if (!value.is_number() || value.get<double>() < 0) return std::nullopt;
    return value.get<double>();
}

std::optional<std::int64_t> countField(const json& object, std::string_view key) {
    const std::optional<double> number = numberField(object, key);
    if (!number || *number > 0x1p53) return std::nullopt;
    return std::llround(*number);
}

json readJsonFile(const std::filesystem::path& path) {
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) return {};
    const std::string text = validUtf8(readTextFile(path));
    if (json value = json::parse(text, nullptr, false); !value.is_discarded()) return value;
    try {
        return json::parse(withoutPythonConstants(text));
    } catch (const json::exception& error) {
        const std::string_view cause = error.what();
        throw Error(fmt::format("Cannot read {}: {}.", quotedPath(path),
                                elide(validUtf8(cause.substr(cause.find("] ") + 2)), 160)));
    }
}

}  // namespace roofwalk
