#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/ops/op_args.h"

namespace roofwalk {

// One axis of the points that a generated kernel works through, a tile at a time.
struct TiledAxis {
    std::string tileName;  // "XBLOCK", "R0_BLOCK", "BLOCK_M"
    double count = 1;
    std::optional<double> tile;
    bool isReduced = false;  // one program goes along all of it

    std::optional<double> tiles() const;
    // The share of its tiles' lanes that no mask turns off; 1 if the tile is unknown.
    double fill() const;
};
using Tiling = std::vector<TiledAxis>;

// A value in settings such as "XBLOCK=2,R0_BLOCK=2048".
std::optional<double> tritonSetting(std::string_view settings, std::string_view name);

// From the op of one of Inductor's kernels, whose last arguments are the counts. Empty unless the
// settings show how many counts there are.
Tiling recordedTiling(std::string_view name, const OpArgs& args, std::string_view settings);

}  // namespace roofwalk
