#pragma once

#include "model/columns.h"
#include "model/snapshot.h"

namespace roofwalk {

// What a cell of the op table is made from.
struct OpRow {
    const Snapshot& snapshot;
    const GroupStats& stats;

    const Breakdown& breakdown() const { return *snapshot.breakdown; }
    const OpGroup& group() const { return breakdown().group(stats); }
};

// A column holds a number, which it sorts by and formats, or else text.
struct OpColumn {
    enum class Look : std::uint8_t { Plain, Swatch, Quiet, ShareBar, RoofBar };

    ColumnHeader header;
    Look look = Look::Plain;
    std::optional<double> (*number)(const OpRow&) = nullptr;  // nothing when unknown
    std::string (*format)(double) = nullptr;
    std::string (*text)(const OpRow&) = nullptr;
    bool needsGpu = false;     // says nothing on a CPU-only trace
    bool needsPath = false;    // says nothing where the step cannot be replayed
    bool needsMemory = false;  // says nothing without memory events
};

std::span<const OpColumn> opColumns();

}  // namespace roofwalk
