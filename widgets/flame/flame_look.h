#pragma once

#include "analysis/layout/flame.h"
#include "widgets/common/painting.h"

namespace roofwalk {

enum class FlameColors : std::uint8_t { Category, Efficiency };

// From far below the roof, through half of it, to the roof. Nothing is grey.
QRgb efficiencyColor(std::optional<double> efficiency);

// How the nodes of a flame graph of GPU time look, and what is said of them.
struct FlameLook {
    std::shared_ptr<const Flame> flame;
    std::shared_ptr<const Breakdown> whole;  // that it is of
    FlameColors colors = FlameColors::Category;

    QString label(NodeId node) const;
    QRgb color(NodeId node) const;
    double opacity(NodeId node) const;
    HoverCard card(NodeId node) const;
};

}  // namespace roofwalk
