#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/findings/idle_cover.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/rule_list.h"
#include "analysis/findings/wording.h"

namespace roofwalk {
namespace {

constexpr std::size_t kStallsListed = 3;

struct StallAdvice {
    std::string_view frame;  // part of a name that covers most of the stalls
    std::string_view advice;
};

constexpr std::string_view kCompileAdvice =
    "The GPU is waiting for compilation, step after step. Look for recompiles with "
    "`TORCH_LOGS=recompiles`.";

constexpr std::string_view kWorkerStartAdvice =
    "The `DataLoader` is starting its workers. Keep them from epoch to epoch with "
    "`persistent_workers=True`.";
constexpr std::string_view kMoreWorkersAdvice =
    "The GPU is waiting for data, though the `DataLoader` has workers. Raise their number, "
    "make each sample cheaper to load, or move the preprocessing onto the GPU.";
constexpr std::string_view kWorkersAdvice =
    "The GPU is waiting for data, which the `DataLoader` prepares on the launching thread. Give it "
    "workers (`num_workers`), so that this overlaps the GPU's work, or move the preprocessing onto "
    "the GPU.";

// The first that fits.
constexpr StallAdvice kStallAdvice[] = {
    {"_SingleProcessDataLoaderIter", kWorkersAdvice},
    {"multiprocessing/process.py", kWorkerStartAdvice},
    {"_MultiProcessingDataLoaderIter", kMoreWorkersAdvice},
    {"): _try_get_data", kMoreWorkersAdvice},
    {"data/_utils/fetch.py", kWorkersAdvice},
    {"_dynamo/convert_frame", kCompileAdvice},
    {"(dynamo_timed)", kCompileAdvice},
    {"serialization.py",
     "The GPU is waiting for a checkpoint. Save less often, or use "
     "`torch.distributed.checkpoint.async_save`."},
    {"barrier",
     "The GPU is waiting at a barrier. Open all ranks with `roofwalk ranks FOLDER` to see which "
     "one is late."},
};
constexpr std::string_view kLoaderAdvice =
    "The GPU is waiting for data. Prepare the next batch while it works on this one, make each "
    "sample cheaper to load, or move the preprocessing onto the GPU.";
constexpr std::string_view kHostCodeAdvice =
    "Move this work off the launching thread, or onto the GPU, or start it earlier so that it "
    "overlaps the previous step.";

std::string_view stallAdviceFor(const Profile& profile, const HostWork& work, bool isData) {
    // Frames outside the loader say nothing of it: the whole program may be a spawned process.
    const auto loader = std::ranges::find_if(work.chain, [&](const BusyFrame& frame) {
        return isLoaderFrame(profile.text(frame.name));
    });
    const std::span frames(isData ? loader : work.chain.begin(), work.chain.end());
    for (const auto& [part, advice] : kStallAdvice) {
        if (advice == kWorkerStartAdvice && !isData) continue;
        for (const BusyFrame& frame : frames) {
            if (work.coversMost(frame) && contains(profile.text(frame.name), part)) return advice;
        }
    }
    return isData ? kLoaderAdvice : kHostCodeAdvice;
}

// Each with its frame, unless that is the `usual` one.
Prose longestStalls(const Profile& profile, std::vector<IdleSlice> stalls,
                    std::optional<BusyFrame> usual) {
    std::ranges::stable_sort(stalls, std::greater(),
                             [](const IdleSlice& stall) { return stall.range.duration(); });
    stalls.resize(std::min(stalls.size(), kStallsListed));
    std::vector<Prose> listed;
    for (const IdleSlice& stall : stalls) {
        const HostWork work = hostWorkDuring(profile, {&stall, 1});
        const BusyFrame* blamed = frameToBlame(profile, work);
        const bool isNews = blamed && (!usual || blamed->name != usual->name);
        listed.push_back(
            prose("{} ({} into the trace{})", stall.range.duration(),
                  stall.range.start - profile.trace.extent.start,
                  isNews ? prose(", in `{}`", frameText(profile.text(blamed->name))) : Prose{}));
    }
    return prose("The longest {} {}.", listed.size() > 1 ? "gaps last" : "gap lasts",
                 proseList(listed));
}

Found hostStall(const RuleInput& input) {
    const Profile& profile = input.profile;
    const Breakdown& breakdown = input.breakdown;
    const Pace& pace = breakdown.pace;
    const Nanos inLoader = pace.steady.idle[IdleCause::Data];
    const Nanos idle = inLoader + pace.steady.idle[IdleCause::Host];
    if (share(idle, pace.steady.judged()) <= kWaitingShare) return {};

    Finding finding = coverIdle(breakdown, {IdleCause::Host, IdleCause::Data});
    const std::vector<IdleSlice> stalls =
        slicesOf(pace.steadySlices, {IdleCause::Host, IdleCause::Data});
    const std::optional<BusyFrame> blamed = blameHost(finding, profile, stalls);
    const bool isData = inLoader * 2 > idle;
    const bool isLine = blamed && blamed->kind == FrameKind::Python &&
                        !isFrameworkFrame(profile.text(blamed->name));
    const std::string culprit = blamed ? frameText(profile.text(blamed->name)) : "";
    finding.explains = Verdict::HostBound;
    finding.subject = isData ? "Waiting for data" : "Waiting for the host";
    constexpr double kNearlyAllOfStall = 0.9;
    if (isData && share(inLoader, idle) < kNearlyAllOfStall)
        finding.subject += " and other host code";
    const bool coversAll = blamed && share(blamed->time, idle) >= kNearlyAllOfStall;
    if (isLine)
        finding.subject +=
            coversAll ? " in " + elide(culprit, 60) : " (mostly in " + elide(culprit, 60) + ")";
    finding.title =
        prose("The GPU idles for {}{}", findingShareText(breakdown, finding),
              blamed ? prose(" while the host is {}in `{}`", coversAll ? "" : "mostly ", culprit)
                     : prose(", waiting for the host"));
    finding.evidence = {prose("The GPU waits for host code{} ({}).",
                              isData ? ", mostly a data loader" : "",
                              waitingThresholdText(breakdown, kWaitingShare))};
    if (blamed) {
        finding.evidence.push_back(prose("For {} of that, the launching thread is in {}.",
                                         formatPercent(share(blamed->time, idle)),
                                         describeHostFrames(profile, finding.hostWork)));
    }
    if (const Prose& stacks = profile.trace.recorder.stacks;
        !profile.supports(Capability::Stacks)) {
        finding.limits = {
            stacks.empty()
                ? "To see which part of the host's work it is, put ranges around the parts."
                : prose("Record with {} to see the line responsible.", stacks)};
    }
    if (finding.occurrences == 1)
        finding.limits.push_back(
            prose("One stall cannot show that this recurs. Record more steps."));
    finding.limits.emplace_back(
        "Once moved, this work must keep up with the GPU, or it is the limit again.");
    finding.evidence.push_back(longestStalls(profile, stalls, blamed));
    finding.saving = Saving{std::min(finding.time, breakdown.activity.busy) / 2, finding.time,
                            prose("The low end overlaps the stalls with half of the GPU's work; "
                                  "the high end removes them.")};
    finding.fix = withoutHostTime(profile, stalls);
    finding.fix->dropsLoader = isData;
    finding.pathA = prose(stallAdviceFor(profile, finding.hostWork, isData));
    finding.pathB = prose(
        "Make that host code faster, with a CPU profiler. A GPU graph will not help, because the "
        "gaps are not launch overhead.");
    return {finding};
}

}  // namespace

const FindingRule kHostStallRule{
    .name = "host-stall",
    .needs = {Capability::Timestamps, Capability::Launches},
    .uses = {Capability::Ops, Capability::Stacks},  // by which warm-up is told from a stall
    .outranks = {&kDynamicShapesRule},
    .find = hostStall,
};

}  // namespace roofwalk
