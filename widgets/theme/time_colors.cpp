#include "widgets/theme/time_colors.h"

#include "widgets/theme/theme.h"

namespace roofwalk {

// Warm colours are the host's doing, and cool ones are what the verdict leaves out.
QColor colorOf(IdleCause cause) {
    switch (cause) {
    case IdleCause::Profiler: return QColor::fromRgb(0xB39DE8);
    case IdleCause::WarmUp: return QColor::fromRgb(0x62C4E8);
    case IdleCause::Unrecorded: return QColor::fromRgb(0x3A9E8E);
    case IdleCause::Allocator: return QColor::fromRgb(0xF5B9A6);
    case IdleCause::Data: return QColor::fromRgb(0xA8385E);
    case IdleCause::Sync: return QColor::fromRgb(0xB39200);
    case IdleCause::Launch: return QColor::fromRgb(0xE2DB55);
    case IdleCause::Host: return QColor::fromRgb(0xD9453A);
    case IdleCause::Queued: break;
    }
    return QColor::fromRgb(theme().isDark ? 0x566070 : 0xC3C9D2);
}

QColor colorOfAnnotations() {
    return QColor::fromRgb(theme().isDark ? 0x35524F : 0xCDE6DF);
}

QColor colorOf(const TimePart& part) {
    switch (part.id) {
    // Compute is many categories, so it takes a colour that none of them has.
    case TimePart::Id::Compute: return QColor::fromRgb(theme().isDark ? 0x9FB4D4 : 0x3D4F6E);
    case TimePart::Id::Communication: return colorOf(Category::Other, Kind::Communication);
    case TimePart::Id::Transfers: return colorOf(Category::Other, Kind::Memory);
    case TimePart::Id::Idle: break;
    }
    return colorOf(part.cause.value_or(IdleCause::Queued));
}

}  // namespace roofwalk
