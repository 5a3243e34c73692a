#include "analysis/findings/thresholds.h"

#include <fmt/format.h>

namespace roofwalk {

std::string formatThreshold(double fraction) {
    return fmt::format("{:.0f}%", fraction * 100);
}

std::string healthyReductionText() {
    return fmt::format("A healthy reduction reaches {:.0f}–{} of peak bandwidth",
                       kHealthyReductionLow * 100, formatThreshold(kHealthyReductionHigh));
}

}  // namespace roofwalk
