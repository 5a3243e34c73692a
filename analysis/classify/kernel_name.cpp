// What a kernel's name alone says: a readable name, its library and its tile.
#include "analysis/classify/kernel_name.h"

#include <algorithm>

#include "analysis/base/ids.h"
#include "analysis/base/text.h"
#include "analysis/classify/kernel_symbol.h"
#include "analysis/classify/rule_list.h"
#include "analysis/ops/inductor_name.h"

namespace roofwalk {
namespace {

std::string snakeCase(std::string_view text) {
    std::string spaced;
    for (const char c : text) {
        const bool afterLower = !spaced.empty() && spaced.back() >= 'a' && spaced.back() <= 'z';
        if (afterLower && c >= 'A' && c <= 'Z') spaced += '_';
        spaced += c;
    }
    return toLower(spaced);
}

// PyTorch's many spellings of an op's functor: "CUDAFunctor_add", "MulFunctor", "neg_kernel_cuda".
std::string functorOp(std::string_view functor) {
    for (const std::string_view prefix :
         {"CUDAFunctorOnSelf_", "CUDAFunctorOnOther_", "CUDAFunctor_", "launch_", "direct_"}) {
        if (functor.starts_with(prefix)) functor.remove_prefix(prefix.size());
    }
    for (const std::string_view tail :
         {"Functor", "_functor", "_cuda", "_kernel", "CUDAKernel", "KernelImpl", "Ops"}) {
        const std::size_t at = functor.find(tail);
        if (at > 0) functor = functor.substr(0, at);
    }
    return snakeCase(functor);
}

std::string shortKernelName(const KernelSymbol& symbol) {
    const std::string qualified = toLower(symbol.scope + symbol.name);
    if (firstMatch(builtInRules().genericKernels, qualified)) {
        const auto telling =
            std::ranges::find_if(symbol.arguments, [](const std::string& argument) {
                return !firstMatch(builtInRules().plumbing, toLower(argument));
            });
        if (telling != symbol.arguments.end()) {
            if (telling->starts_with("cutlass")) return *telling;
            const bool isPyTorch = !containsAny(qualified, {"cutlass", "ck_tile", "rocprim"});
            return symbol.name + "<" + (isPyTorch ? functorOp(*telling) : *telling) + ">";
        }
    }
    // Tensile follows the tile with hundreds of characters of tuning parameters.
    if (const std::size_t tile = symbol.name.find("_MT");
        contains(symbol.name, "Cijk_") && tile != std::string::npos) {
        return symbol.name.substr(0, symbol.name.find('_', tile + 1));
    }
    if (toLower(symbol.name) == "kernel" && !symbol.scope.empty()) {
        const std::string scope = symbol.scope.substr(0, symbol.scope.size() - 2);
        return scope.substr(scope.rfind(':') + 1) + "::" + symbol.name;
    }
    return symbol.name;
}

// "128x64", at the start of `text`.
std::optional<Tile> leadingTile(std::string_view text) {
    const auto sizes = split(text.substr(0, text.find_first_not_of("0123456789x")), 'x');
    if (sizes.size() < 2) return std::nullopt;
    const auto first = parseInteger(sizes[0]), second = parseInteger(sizes[1]);
    constexpr std::int64_t kLargest = 4096;
    if (!(first > 0) || !(second > 0) || first > kLargest || second > kLargest) return std::nullopt;
    // BLAS is column-major, so its first size runs along PyTorch's N.
    return Tile{.m = *second, .n = *first};
}

std::optional<Tile> tileInName(std::string_view name) {
    for (const std::string_view marker : {"_tilesize", "_MT", "_bt"}) {
        const std::size_t at = name.find(marker);
        if (at == std::string_view::npos) continue;
        if (const auto tile = leadingTile(name.substr(at + marker.size()))) return tile;
    }
    if (!containsAny(name, {"gemm", "nvjet", "cudnn", "cutlass"})) return std::nullopt;
    for (const std::string_view field : split(name, '_')) {
        if (const auto tile = leadingTile(field)) return tile;
    }
    return std::nullopt;
}

std::string libraryOfName(std::string_view fullName) {
    const std::string name = toLower(fullName);
    for (const LibraryPatterns& library : builtInRules().libraries) {
        if (firstMatch(library.kernels, name)) return library.name;
    }
    return {};
}

}  // namespace

std::string_view tritonOriginKey(TritonOrigin origin) {
    constexpr std::string_view kKeys[] = {"no", "generated", "hand-written",
                                          "probably-hand-written"};
    return kKeys[indexOf(origin)];
}

KernelName decodeKernelName(std::string_view name) {
    const KernelSymbol symbol = parseKernelSymbol(name);
    KernelName decoded{.full = std::string(name), .shortName = shortKernelName(symbol)};
    const bool keptScope = contains(decoded.shortName, "::");
    decoded.qualifiedName = symbol.scope + (keptScope ? symbol.name : decoded.shortName);
    decoded.rule = builtInRules().list.matchKernel({decoded.qualifiedName});
    if (auto inductor = parseInductorName(decoded.qualifiedName)) {
        decoded.library = "Triton";
        decoded.inductorKind = inductor->kind;
        decoded.fusedOps = std::move(inductor->ops);
        return decoded;
    }
    decoded.library = libraryOfName(decoded.qualifiedName);
    if (decoded.library.empty()) decoded.library = libraryOfName(name);
    decoded.tile = tileInName(decoded.shortName);
    decoded.isLayoutTranspose =
        firstMatch(builtInRules().layoutTransposes, toLower(decoded.shortName)).has_value();
    return decoded;
}

}  // namespace roofwalk
