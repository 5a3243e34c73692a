#include "analysis/ops/triton_tiling.h"

#include <cmath>

#include "analysis/base/text.h"
#include "analysis/ops/inductor_name.h"

namespace roofwalk {

std::optional<double> TiledAxis::tiles() const {
    return tile ? std::optional(std::ceil(count / *tile)) : std::nullopt;
}

double TiledAxis::fill() const {
    return tile ? count / (*tiles() * *tile) : 1;
}

std::optional<double> tritonSetting(std::string_view settings, std::string_view name) {
    for (const std::string_view setting : split(settings, ',')) {
        const std::vector<std::string_view> sides = split(setting, '=');
        if (sides.size() != 2 || trim(sides[0]) != name) continue;
        if (const auto value = parseReal(trim(sides[1])); value >= 1.0) return value;
    }
    return std::nullopt;
}

Tiling recordedTiling(std::string_view name, const OpArgs& args, std::string_view settings) {
    const auto parts = parseInductorName(name);
    if (!parts || isOneOf(parts->code, {"for", "tem"}) || !tritonSetting(settings, "XBLOCK"))
        return {};
    Tiling axes;
    for (const std::string_view tile :
         {"ZBLOCK", "YBLOCK", "XBLOCK", "RBLOCK", "R0_BLOCK", "R1_BLOCK"}) {
        if (const auto size = tritonSetting(settings, tile))
            axes.push_back({std::string(tile), 1, size, tile.starts_with('R')});
    }
    // A persistent reduction has its tile in its source.
    if (parts->reduces() && !axes.back().isReduced) axes.push_back({"R0_BLOCK", 1, {}, true});
    if (axes.size() > args.slots.size()) return {};
    std::size_t slot = args.slots.size() - axes.size();
    for (TiledAxis& axis : axes) {
        axis.count = args.real(slot++).value_or(0);
        if (axis.count < 1) return {};
        if (!axis.tile && parts->code == "per")
            axis.tile = std::exp2(std::ceil(std::log2(axis.count)));
    }
    return axes;
}

}  // namespace roofwalk
