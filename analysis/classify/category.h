#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace roofwalk {

enum class Category : std::uint8_t {
    Gemm,
    Sdpa,
    Convolution,
    Norm,
    Moe,
    Reduce,
    Elementwise,
    Triton,
    Other,
};
inline constexpr std::array<Category, 9> kCategories{
    Category::Gemm,   Category::Sdpa,        Category::Convolution, Category::Norm, Category::Moe,
    Category::Reduce, Category::Elementwise, Category::Triton,      Category::Other};

// What sort of Category::Other. Every other category has Kind::None.
enum class Kind : std::uint8_t { None, Communication, Memory, Graph, Misc };

// Compute time is GPU time less communication and transfers.
constexpr bool isCompute(Kind kind) {
    return kind != Kind::Communication && kind != Kind::Memory;
}

enum class Phase : std::uint8_t { Unknown, Forward, Backward, Optimizer };

// Keys are for files and programs, labels for people.
std::string_view categoryKey(Category category);  // "sdpa"
std::string_view kindKey(Kind kind);              // "communication"; empty for Kind::None
std::string_view phaseKey(Phase phase);           // "backward"
std::optional<Category> parseCategory(std::string_view key);
std::optional<Kind> parseKind(std::string_view key);

// "Attention"; with a kind, the kind's own name: "Communication".
std::string_view categoryLabel(Category category, Kind kind = Kind::None);
std::string_view phaseLabel(Phase phase);

}  // namespace roofwalk
