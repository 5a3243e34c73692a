#include "widgets/theme/time_colors.h"

#include "analysis/report/palette.h"
#include "widgets/theme/theme.h"

namespace roofwalk {

QColor colorOf(IdleCause cause) {
    if (cause != IdleCause::Queued) return QColor::fromRgb(idleColor(cause));
    return QColor::fromRgb(theme().isDark ? 0x566070 : 0xC3C9D2);
}

QColor colorOfAnnotations() {
    return QColor::fromRgb(theme().isDark ? 0x35524F : 0xCDE6DF);
}

QColor colorOf(const TimePart& part) {
    // Compute is many categories, so it takes a colour that none of them has.
    if (part.id == TimePart::Id::Compute)
        return QColor::fromRgb(theme().isDark ? 0x9FB4D4 : 0x3D4F6E);
    if (part.id == TimePart::Id::Idle) return colorOf(part.cause.value_or(IdleCause::Queued));
    return QColor::fromRgb(colorOfPart(part));
}

}  // namespace roofwalk
