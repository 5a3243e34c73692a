#pragma once

#include <array>
#include <cstdint>

#include "analysis/base/ids.h"
#include "analysis/classify/category.h"

namespace roofwalk {

// A category's one colour, as 0xRRGGBB. The hues differ in lightness too, so that they stay
// apart for colour-blind readers, and each shows on white and on near-black.
constexpr std::uint32_t categoryColor(Category category, Kind kind = Kind::None) {
    constexpr std::array<std::uint32_t, kCategories.size()> kByCategory{
        0x2F7ED8, 0x009E73, 0x6FC3EE, 0xD9C027, 0x8F9A2E, 0xD55E00, 0xF0A030, 0x8E6BD0, 0x8A8F98};
    constexpr std::array<std::uint32_t, 5> kByKind{0, 0xD6679F, 0x9C7458, 0x5F8A96, 0x8A8F98};
    return kind == Kind::None ? kByCategory[indexOf(category)] : kByKind[indexOf(kind)];
}

}  // namespace roofwalk
