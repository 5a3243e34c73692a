#pragma once

#include <span>

#include <nlohmann/json.hpp>

#include "analysis/base/units.h"
#include "analysis/base/warning.h"

// What every JSON document that the commands print has in common.
namespace roofwalk {

using OutputJson = nlohmann::ordered_json;

// An object that starts with "format": 1.
OutputJson newJsonDocument();
// Indented, valid UTF-8, with a final newline.
std::string jsonText(const OutputJson& document);

// A whole number where the value is one, so that counts of FLOPs and bytes read as counts.
OutputJson jsonCount(double value);
OutputJson textOrNull(std::string_view text);  // null for empty text
OutputJson warningsJson(std::span<const Warning> warnings);

// The value, or what `convert` makes of it; null when there is none.
template <typename Value, typename Convert = std::identity>
OutputJson orNull(const std::optional<Value>& value, Convert convert = {}) {
    return value ? OutputJson(convert(*value)) : OutputJson();
}

template <typename Items, typename Convert>
OutputJson listOf(const Items& items, Convert convert) {
    OutputJson list = OutputJson::array();
    for (const auto& item : items) list.push_back(std::invoke(convert, item));
    return list;
}

}  // namespace roofwalk
