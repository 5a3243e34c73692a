#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace roofwalk {

// The word that `typed` is a slip or two of the fingers away from, whatever the case.
std::optional<std::string_view> nearestSpelling(std::string_view typed,
                                                std::span<const std::string_view> words);

}  // namespace roofwalk
