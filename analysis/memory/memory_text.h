#pragma once

#include "analysis/base/text_table.h"
#include "analysis/memory/memory_use.h"

// Memory in words, for findings, pages and the window alike.
namespace roofwalk {

std::string peakText(const PoolUse& use);      // "4.49 GB", "at least 1.20 GB"
std::string capacityText(const PoolUse& use);  // "5.3% of 85.0 GB"; empty if that is unknown
// "GPU 0 peaks at 4.49 GB allocated, 5.3% of 85.0 GB. At most 4.59 GB is reserved."
std::string peakSentences(const Profile& profile, const PoolUse& use);
// "112 ms into the trace, in step 3"
std::string whenText(const Profile& profile, MemoryPoint point);
// What holds most of a moment's memory: a module, else an op, or what came before recording.
Prose largestHolderSentence(const Profile& profile, const MemoryMoment& moment);

// Nothing for the host, whose totals often do not add up.
std::optional<Warning> lossWarning(const Profile& profile, PoolId pool);
// Where else the events fall short. These bear on memory alone, and so are not among the run's
// warnings.
std::vector<Warning> gapWarnings(const Profile& profile, PoolId pool);
std::vector<Warning> memoryWarnings(const Profile& profile, const MemoryUse& memory);

Prose originText(const Profile& profile,
                 const Origin& origin);  // "`aten::mm` in Linear, model.py:7"
// The largest holders, with one row for the rest. Their shares are of `whole`.
doc::Table holdersTable(const Profile& profile, std::span<const Holder> holders, Bytes whole,
                        std::size_t mostRows);
// The same, with the memory from before recording.
doc::Table momentTable(const Profile& profile, const MemoryMoment& moment, std::size_t mostRows);

inline constexpr std::string_view kEarlierMemoryName = "From before recording";

}  // namespace roofwalk
