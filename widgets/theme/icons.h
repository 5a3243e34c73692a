#pragma once

#include <QIcon>

#include "widgets/theme/theme.h"

namespace roofwalk {

enum class Glyph : std::uint8_t {
    Open,
    Back,
    Forward,
    Down,
    Search,
    Close,
    Export,
    Copy,
    Fit,
    Warning,
    Check,
    Note,
    PanelLeft,
    PanelBelow,
    PanelRight,
    Maximise,
};

// A line icon, drawn at any size in whatever the theme's `color` is at the time.
QIcon glyphIcon(Glyph glyph, QColor Theme::*color = &Theme::muted);
QIcon appIcon();

}  // namespace roofwalk
