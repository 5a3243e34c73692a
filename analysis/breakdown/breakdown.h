#pragma once

#include <memory>

#include "analysis/base/job.h"
#include "analysis/breakdown/efficiency.h"
#include "analysis/memory/memory_use.h"
#include "analysis/profile/profile.h"
#include "analysis/query/query.h"
#include "analysis/schedule/pace.h"
#include "analysis/schedule/whatif/step_model.h"

namespace roofwalk {

struct HostRun;

// Of single calls' times.
struct Spread {
    Nanos min{};
    Nanos median{};
    Nanos p95{};
    Nanos max{};
    Nanos deviation{};  // standard
    CallId slowest{};
};

// An op group under a query.
struct GroupStats : Tally {
    GroupId id{};
    std::vector<PathId> paths;     // those in the query, longest first
    std::vector<CallId> callIds;   // in launch order; none for a bundle
    std::vector<Nanos> callTimes;  // of those calls: GPU time, or CPU time on a CPU-only trace
    std::optional<Spread> spread;  // none for a bundle
    std::optional<Efficiency> efficiency;

    // Achieved rates. They need a cost, but no GPU.
    std::optional<double> flopRate;      // FLOP/s
    std::optional<double> bandwidth;     // bytes/s; also of a host transfer or a collective
    std::optional<double> busBandwidth;  // of a collective
    std::optional<double> intensity;     // FLOP/byte
};

// One category, or one kind of Category::Other.
struct CategoryStats : Tally {
    Category category = Category::Other;
    Kind kind = Kind::None;
};

struct StepStats {
    std::int64_t number = 0;
    Nanos duration{};  // on the host
    Nanos time{};      // GPU time launched in it
    std::array<Nanos, kCategories.size()> byCategory{};
    std::optional<Batch> batch;
    std::optional<StepTiming>
        timing;  // of merged ranks, the longest; none if a range cuts the step
};

// A profile under a query: what every view, finding and report is made from.
struct Breakdown {
    std::shared_ptr<const Profile> profile;
    Query query;
    std::optional<GpuSpec> gpu;  // the query's, else the detected one
    Capabilities capabilities;   // the profile's, with the query's peaks
    std::vector<Warning> warnings;

    // Filters do not narrow these.
    Nanos wholeWeight{};  // see weight()
    Activity activity;
    Pace pace;
    StepModel stepModel;
    std::vector<CallId> calls;  // in the profile's order
    std::vector<StepStats> steps;
    std::optional<Nanos> stepTime;    // the median of the host's time in a step
    std::optional<double> flopRate;   // known FLOPs over the span
    std::optional<double> peakShare;  // their time at data-sheet rates over the span

    // They narrow these to the calls that match. Lists are longest first.
    Tally total;
    Nanos modelledTime{};  // of the groups with a cost
    std::vector<CategoryStats> categories;
    std::vector<GroupStats> groups;
    Table<PathId, Tally> paths;
    Table<GroupId, std::uint32_t> rowOfGroup;  // in `groups`, or kNone
    MemoryUse memory;                          // of which they narrow only the holders

    bool supports(Capability capability) const { return capabilities.has(capability); }
    const OpGroup& group(const GroupStats& stats) const { return profile->groups[stats.id]; }
    const GroupStats* find(GroupId id) const {
        return rowOfGroup[id] == kNone<std::uint32_t> ? nullptr : &groups[rowOfGroup[id]];
    }
    Tally tallyOf(std::span<const PathId> some) const {
        Tally sum;
        for (const PathId path : some) sum += paths[path];
        return sum;
    }
    // What "longest" means: GPU time, or CPU time when there is no GPU work.
    Nanos weight(const Tally& tally) const {
        return supports(Capability::GpuWork) ? tally.time : tally.cpuTime;
    }
    // Of all that is in range, so that shares do not jump as one types a search.
    double shareOf(const Tally& tally) const { return share(weight(tally), wholeWeight); }
};

// Throws UsageError for steps or a device that the run does not have, listing those it has.
Breakdown breakDown(std::shared_ptr<const Profile> profile, const Query& query = {},
                    const Job& job = {});

// With only those of its calls that `run` launched. It has the tallies, and nothing that filters do
// not narrow but the whole weight.
Breakdown narrowedTo(const Breakdown& breakdown, const HostRun& run);

// With this work tallied in place of what its filters match: calls, or a bundle's groups.
Breakdown retallied(Breakdown breakdown, const Table<CallId, bool>& calls,
                    const Table<GroupId, bool>& groups);

// All kinds of one category together.
Tally categoryTotal(const Breakdown& breakdown, Category category);

// "whole trace", "step 3, device 0".
std::string scopeText(const Breakdown& breakdown);
// "run.json · H100 SXM · step 3".
std::string runTitle(const Breakdown& breakdown);

}  // namespace roofwalk
