#include "analysis/classify/category.h"

#include "analysis/base/ids.h"

namespace roofwalk {
namespace {

struct KeyAndLabel {
    std::string_view key;
    std::string_view label;
};

// Each in the order of its enum.
constexpr std::array<KeyAndLabel, kCategories.size()> kCategoryNames{{
    {"gemm", "GEMM"},
    {"sdpa", "Attention"},
    {"convolution", "Convolution"},
    {"norm", "Norm"},
    {"moe", "MoE"},
    {"reduce", "Reduce"},
    {"elementwise", "Elementwise"},
    {"triton", "Triton"},
    {"other", "Other"},
}};
constexpr std::array<KeyAndLabel, 5> kKindNames{{
    {"", ""},
    {"communication", "Communication"},
    {"memory", "Memory copies"},
    {"graph", "Graph replay"},
    {"misc", "Miscellaneous"},
}};
constexpr std::array<KeyAndLabel, 4> kPhaseNames{{
    {"unknown", "Unknown phase"},
    {"forward", "Forward"},
    {"backward", "Backward"},
    {"optimizer", "Optimiser"},
}};

template <typename Enum, std::size_t N>
std::optional<Enum> withKey(const std::array<KeyAndLabel, N>& names, std::string_view key) {
    for (std::size_t row = 0; row < N; ++row) {
        if (names[row].key == key) return static_cast<Enum>(row);
    }
    return std::nullopt;
}

}  // namespace

std::string_view categoryKey(Category category) {
    return kCategoryNames[indexOf(category)].key;
}

std::string_view kindKey(Kind kind) {
    return kKindNames[indexOf(kind)].key;
}

std::string_view phaseKey(Phase phase) {
    return kPhaseNames[indexOf(phase)].key;
}

std::optional<Category> parseCategory(std::string_view key) {
    return withKey<Category>(kCategoryNames, key);
}

std::optional<Kind> parseKind(std::string_view key) {
    return withKey<Kind>(kKindNames, key);
}

std::string_view categoryLabel(Category category, Kind kind) {
    if (kind != Kind::None) return kKindNames[indexOf(kind)].label;
    return kCategoryNames[indexOf(category)].label;
}

std::string_view phaseLabel(Phase phase) {
    return kPhaseNames[indexOf(phase)].label;
}

}  // namespace roofwalk
