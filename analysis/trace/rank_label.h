#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// SGLang merges its ranks' traces by putting a label before each process id: "[TP01-PP00] 4120".
namespace roofwalk {

// "TP01-PP00". Empty if the process has no label.
std::string_view rankLabelOf(std::string_view process);

// A rank's place on each axis of parallelism. An axis that is not in use is left at 0.
struct RankPlace {
    std::int64_t data = 0;
    std::int64_t pipeline = 0;
    std::int64_t tensor = 0;
};
std::optional<RankPlace> rankPlaceOf(std::string_view process);

}  // namespace roofwalk
