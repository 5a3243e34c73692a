#pragma once

#include <array>
#include <cstdint>

#include "analysis/base/ids.h"
#include "analysis/classify/category.h"

namespace roofwalk {

// A category's one colour, as 0xRRGGBB. The hues differ in lightness too, so that any two stay
// apart under each kind of colour blindness, and each shows on white and on near-black.
constexpr std::uint32_t categoryColor(Category category, Kind kind = Kind::None) {
    constexpr std::array<std::uint32_t, kCategories.size()> kByCategory{
        0x2678DD, 0x5AAE73, 0x7FBEF7, 0x5FE0D6, 0xAA4FA8, 0xE0600C, 0xECBC50, 0xB48AF8, 0x838588};
    constexpr std::array<std::uint32_t, 5> kByKind{0, 0xF28AB0, 0x825834, 0x277377, 0x838588};
    return kind == Kind::None ? kByCategory[indexOf(category)] : kByKind[indexOf(kind)];
}

}  // namespace roofwalk
