#pragma once

#include <array>
#include <cstdint>

#include "analysis/base/ids.h"
#include "analysis/classify/category.h"
#include "analysis/schedule/idle_cause.h"

namespace roofwalk {

// A category's one colour, as 0xRRGGBB. The hues differ in lightness too, so that any two stay
// apart under each kind of colour blindness, and each shows on white and on near-black.
constexpr std::uint32_t categoryColor(Category category, Kind kind = Kind::None) {
    constexpr std::array<std::uint32_t, kCategories.size()> kByCategory{
        0x2678DD, 0x5AAE73, 0x7FBEF7, 0x5FE0D6, 0xAA4FA8, 0xE0600C, 0xECBC50, 0xB48AF8, 0x838588};
    constexpr std::array<std::uint32_t, 5> kByKind{0, 0xF28AB0, 0x825834, 0x277377, 0x838588};
    return kind == Kind::None ? kByCategory[indexOf(category)] : kByKind[indexOf(kind)];
}

// Warm colours are the host's doing, and cool ones are what the verdict leaves out.
constexpr std::uint32_t idleColor(IdleCause cause) {
    switch (cause) {
    case IdleCause::Profiler: return 0xB39DE8;
    case IdleCause::WarmUp: return 0x62C4E8;
    case IdleCause::Unrecorded: return 0x3A9E8E;
    case IdleCause::Allocator: return 0xF5B9A6;
    case IdleCause::Data: return 0xA8385E;
    case IdleCause::Sync: return 0xB39200;
    case IdleCause::Launch: return 0xE2DB55;
    case IdleCause::Host: return 0xD9453A;
    case IdleCause::Queued: break;
    }
    return 0xA9B1BD;
}

// Between the window's light and dark shades, for a page that may be read in either.
constexpr std::uint32_t kComputeColor = 0x5B7099;
constexpr std::uint32_t kAnnotationColor = 0x9CC7BC;
constexpr std::uint32_t kHostOpColor = 0xB4BBC6;

}  // namespace roofwalk
