#include "analysis/report/caution.h"

#include <fmt/format.h>

#include "analysis/base/text.h"

namespace roofwalk {

std::string cautionText(const Breakdown& breakdown) {
    std::vector<std::string> parts;
    if (breakdown.profile->trace.synthetic) parts.emplace_back("Synthetic data.");
    std::vector<std::string> kinds;
    for (const Warning& warning : breakdown.warnings) kinds.push_back(warning.kind);
    if (!kinds.empty()) parts.push_back(fmt::format("Warnings: {}.", join(kinds, ", ")));
    return join(parts, " ");
}

}  // namespace roofwalk
