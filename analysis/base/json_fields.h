#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "analysis/base/unicode.h"

// Reading JSON that other programs wrote, where any member may be absent or of another type.
namespace roofwalk {

// Null if `object` is no object, or lacks the member.
const nlohmann::json& field(const nlohmann::json& object, std::string_view key);
// An empty array if the member is anything but an array.
const nlohmann::json& listField(const nlohmann::json& object, std::string_view key);
std::string textField(const nlohmann::json& object, std::string_view key);
std::vector<std::string> textsField(const nlohmann::json& object, std::string_view key);
// Nothing unless it is a number of 0 or more.
std::optional<double> numberField(const nlohmann::json& object, std::string_view key);
std::optional<std::int64_t> countField(const nlohmann::json& object, std::string_view key);

// Null for a file that is not there. Throws Error for one that is not JSON.
nlohmann::json readJsonFile(const std::filesystem::path& path);

// Valid UTF-8 with nothing in it that acts on a terminal. An `indent` of -1 gives one line.
template <typename Json>
std::string dumpJson(const Json& value, int indent) {
    return visibleJson(value.dump(indent, ' ', false, Json::error_handler_t::replace));
}

template <typename Value>
nlohmann::json valueOrNull(const std::optional<Value>& value) {
    return value ? nlohmann::json(*value) : nlohmann::json();
}

}  // namespace roofwalk
