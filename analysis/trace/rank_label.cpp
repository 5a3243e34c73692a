#include "analysis/trace/rank_label.h"

#include "analysis/base/text.h"

namespace roofwalk {

std::string_view rankLabelOf(std::string_view process) {
    const std::size_t end = process.find("] ");
    return process.starts_with('[') && end != std::string_view::npos ? process.substr(1, end - 1)
                                                                     : std::string_view();
}

std::optional<RankPlace> rankPlaceOf(std::string_view process) {
    constexpr std::int64_t kLongestAxis = 1 << 16;  // so that a product of three cannot overflow
    const std::string_view label = rankLabelOf(process);
    if (!label.starts_with("TP")) return std::nullopt;
    RankPlace place;
    for (const std::string_view axis : split(label, '-')) {
        const auto index = axis.size() > 2 ? parseInteger(axis.substr(2)) : std::nullopt;
        if (!index || *index >= kLongestAxis) return std::nullopt;
        if (axis.starts_with("DP")) place.data = *index;
        if (axis.starts_with("PP")) place.pipeline = *index;
        if (axis.starts_with("TP")) place.tensor = *index;
    }
    return place;
}

}  // namespace roofwalk
