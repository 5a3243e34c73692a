#pragma once

#include "analysis/layout/timeline.h"
#include "widgets/canvas/bar_painter.h"

namespace roofwalk {

// Colours spans. GPU events, and the ops and calls that launched them, have their category's
// colour. Idle time has its cause's. All else is quiet, so that those stand out.
class SpanPalette {
public:
    // For the current theme. The timeline must outlive it.
    explicit SpanPalette(const Timeline& timeline);

    QRgb color(SpanRef span) const;
    BarStyle style(TrackId track) const;

private:
    QRgb callColor(CallId call) const;
    QRgb frameColor(StringId name) const;

    const Timeline& m_timeline;
    QRgb m_surface;
    QRgb m_neutral;
    QRgb m_accent;
    std::array<QRgb, kIdleCauses.size()> m_causeColors{};
    mutable Table<StringId, QRgb> m_frameColors;  // 0 until first asked for
};

// Starts with what matters most, as a bar may have room for little.
QString spanLabel(const Timeline& timeline, SpanRef span);

}  // namespace roofwalk
