#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/findings/rule.h"
#include "analysis/findings/wording.h"
#include "analysis/schedule/gap_cause.h"

namespace roofwalk {
namespace {

constexpr double kLongGapsShare = 0.15;  // of the span
constexpr std::size_t kGapsListed = 3;

struct StallAdvice {
    std::string_view frame;  // part of a name on the blamed chain
    std::string_view advice;
};

constexpr std::string_view kLoaderAdvice =
    "The GPU is waiting for data. Give the `DataLoader` workers (`num_workers`, "
    "`prefetch_factor`), so that this work overlaps the GPU's, or move the preprocessing onto the "
    "GPU.";
constexpr std::array<StallAdvice, 6> kStallAdvice{{
    {"dataloader.py", kLoaderAdvice},
    {"DataLoader", kLoaderAdvice},
    {"_dynamo/convert_frame",
     "The GPU is waiting for compilation. Warm up before profiling, and look for recompiles with "
     "`TORCH_LOGS=recompiles`."},
    {"serialization.py",
     "The GPU is waiting for a checkpoint. Save less often, or use "
     "`torch.distributed.checkpoint.async_save`."},
    {"barrier",
     "The GPU is waiting at a barrier. Open all ranks with `roofwalk ranks FOLDER` to see which "
     "one is late."},
    {"",
     "Move this work off the launching thread, or onto the GPU, or start it earlier so that it "
     "overlaps the previous step."},
}};

// The frames worth naming, from a little above the blamed one down to the innermost.
Prose describeChain(const Profile& profile, std::span<const BusyFrame> chain) {
    constexpr std::ptrdiff_t kAbove = 2;
    const BusyFrame* blamed = frameToBlame(profile, chain);
    std::vector<const BusyFrame*> shown;
    for (const BusyFrame& frame : chain) {
        const bool wanted =
            &frame <= blamed ? !isFrameworkFrame(profile.text(frame.name)) : &frame == blamed + 1;
        if (wanted || &frame == blamed) shown.push_back(&frame);
        if (&frame == blamed && std::ssize(shown) > kAbove + 1)
            shown.erase(shown.begin(), shown.end() - kAbove - 1);
    }
    Prose text;
    for (const BusyFrame* frame : shown) {
        text +=
            prose(text.pieces.empty() ? "`{}`" : " > `{}`", frameText(profile.text(frame->name)));
    }
    return text;
}

FindingSite siteOfChain(const Profile& profile, std::span<const BusyFrame> chain,
                        const BusyFrame& blamed) {
    FindingSite where{.time = blamed.time};
    for (const BusyFrame& frame : std::span(chain.data(), &blamed + 1)) {
        const std::string_view name = profile.text(frame.name);
        if (frame.kind == FrameKind::Module)
            where.site.modules = where.site.modules.with(moduleClass(name));
        if (frame.kind == FrameKind::Python && !isFrameworkFrame(name)) where.site.frame = name;
    }
    return where;
}

void listLongestGaps(Finding& finding, const Profile& profile, std::vector<Gap> gaps) {
    std::ranges::stable_sort(gaps, std::greater(),
                             [](const Gap& gap) { return gap.range.duration(); });
    gaps.resize(std::min(gaps.size(), kGapsListed));
    std::vector<Prose> listed;
    for (const Gap& gap : gaps) {
        const std::vector<BusyFrame> chain = hostWorkDuring(profile, {&gap, 1});
        const BusyFrame* blamed = frameToBlame(profile, chain);
        listed.push_back(
            prose("{} at {}{}", gap.range.duration(), gap.range.start - profile.trace.extent.start,
                  blamed ? prose(" (`{}`)", frameText(profile.text(blamed->name))) : Prose{}));
    }
    finding.evidence.push_back(prose("The longest: {}.", proseList(listed)));
}

Found hostStall(const RuleInput& input) {
    const Profile& profile = input.profile;
    const Activity& activity = input.breakdown.activity;
    std::vector<Gap> gaps;
    std::ranges::copy_if(activity.gaps, std::back_inserter(gaps),
                         [](const Gap& gap) { return gap.range.duration() >= kLongGap; });
    Finding finding = coverGaps(input.breakdown, gaps);
    const double ofSpan = share(finding.time, activity.span);
    if (ofSpan <= kLongGapsShare) return {};

    const std::vector<BusyFrame> chain = hostWorkDuring(profile, gaps);
    const BusyFrame* blamed = frameToBlame(profile, chain);
    const std::string culprit = blamed ? frameText(profile.text(blamed->name)) : "";
    finding.explains = Verdict::HostBound;
    finding.subject = blamed ? "Waiting for " + elide(culprit, 60) : "Waiting for the host";
    finding.title = prose(
        "The GPU idles for {} of the span{}", formatPercent(ofSpan),
        blamed ? prose(" while the host is in `{}`", culprit) : prose(", waiting for the host"));
    finding.evidence = {prose("Idle gaps of {} or more: {}, for {} of {} (threshold {}).", kLongGap,
                              finding.occurrences, finding.time, activity.span,
                              formatThreshold(kLongGapsShare))};
    if (blamed) {
        finding.evidence.push_back(prose("For {} of that, the launching thread is in {}.",
                                         blamed->time, describeChain(profile, chain)));
        FindingSite where = siteOfChain(profile, chain, *blamed);
        if (!where.site.empty()) finding.sites = {std::move(where)};
    }
    if (!blamed || blamed->kind != FrameKind::Python) {
        finding.limits = {
            prose("No Python frame covers most of these gaps. Record with `with_stack=True` to see "
                  "the line responsible.")};
    }
    listLongestGaps(finding, profile, gaps);
    finding.saving = Saving{std::min(finding.time, activity.busy) / 2, finding.time,
                            prose("The low end overlaps the stalls with half of the GPU's work; "
                                  "the high end removes them.")};
    finding.pathA = prose(std::ranges::find_if(kStallAdvice, [&](const StallAdvice& entry) {
                              return entry.frame.empty() ||
                                     std::ranges::any_of(chain, [&](const BusyFrame& frame) {
                                         return contains(profile.text(frame.name), entry.frame);
                                     });
                          })->advice);
    finding.pathB = prose(
        "Make that host code faster, with a CPU profiler. A GPU graph will not help, because the "
        "gaps are not launch overhead.");
    return {finding};
}

}  // namespace

const FindingRule kHostStallRule{
    .name = "host-stall",
    .needs = {Capability::Timestamps},
    .outranks = {&kHostSyncRule},
    .find = hostStall,
};

}  // namespace roofwalk
