#include "widgets/flame/flame_look.h"

#include "analysis/base/format.h"
#include "analysis/report/palette.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/canvas/bar_painter.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

QString levelName(Level level) {
    switch (level) {
    case Level::Module: return "Module";
    case Level::Frame: return "Python frame";
    case Level::Annotation: return "Annotation";
    case Level::Op: return "Op";
    case Level::Shape: return "Inputs";
    case Level::Kernel: return "Kernel";
    default: return {};
    }
}

}  // namespace

// Orange to blue, which colour-blind readers can tell apart.
QRgb efficiencyColor(std::optional<double> efficiency) {
    constexpr std::array<QRgb, 5> kQuarters{0xC93F1C, 0xF0954D, 0xF3DC8C, 0x8CC3E6, 0x2A78C8};
    if (!efficiency) return mixed(theme().surface.rgb(), theme().faint.rgb(), 0.45);
    const double along = 4 * std::clamp(*efficiency, 0.0, 1.0);
    const int below = std::min(static_cast<int>(along), 3);
    return mixed(kQuarters[below], kQuarters[below + 1], along - below);
}

QString FlameLook::label(NodeId node) const {
    const TreeNode& entry = flame->tree.nodes[node];
    const Profile& profile = *whole->profile;
    if (node == kRootNode) {
        return qt((whole->query.filters.empty() ? "All " : "Filtered ") + timeName(profile) + ", " +
                  formatTime(whole->weight(entry)));
    }
    return entry.level == Level::Frame ? frameLabel(profile.text(entry.frame))
                                       : qt(flame->tree.label(node));
}

QRgb FlameLook::color(NodeId node) const {
    constexpr QRgb kMixedTime = 0x8C9BB2;
    constexpr double kClearMajority = 0.7;
    const FlameMix& mix = flame->mix[node];
    if (colors == FlameColors::Efficiency) return efficiencyColor(mix.efficiency);
    return mix.share >= kClearMajority ? categoryColor(mix.category, mix.kind) : kMixedTime;
}

// Ops and kernels are in full colour. The code above them is too pale to pass for another category.
double FlameLook::opacity(NodeId node) const {
    const Level level = flame->tree.nodes[node].level;
    if (level == Level::Op || level == Level::Shape || level == Level::Kernel) return 1;
    return level == Level::Module ? 0.3 : 0.16;
}

HoverCard FlameLook::card(NodeId node) const {
    const TreeNode& entry = flame->tree.nodes[node];
    const FlameMix& mix = flame->mix[node];
    const Nanos time = whole->weight(entry);
    HoverCard hover{color(node), label(node), levelName(entry.level)};
    hover.facts = {{qt(timeName(*whole->profile)), qt(formatTime(time))},
                   {"Share", qt(formatPercent(whole->shareOf(entry)))},
                   {qt(categoryLabel(mix.category, mix.kind)), qt(formatPercent(mix.share))}};
    if (!whole->profile->supports(Capability::GpuWork)) {
        hover.facts.append({"Calls", qt(formatCount(entry.calls))});
    } else {
        hover.facts.append({"GPU events", qt(formatCount(entry.events))});
        hover.facts.append(
            {"Of roof", mix.efficiency ? qt(formatPercent(*mix.efficiency)) : "unknown"});
    }
    return hover;
}

}  // namespace roofwalk
