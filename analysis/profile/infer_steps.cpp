#include "analysis/profile/infer_steps.h"

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/format.h"
#include "analysis/profile/repeats.h"

namespace roofwalk {
namespace {

using Beats = std::span<const Beat>;
using Symbol = std::uint32_t Beat::*;

constexpr std::size_t kLeastInferredSteps = 3;
// Of a repeat's launches: a first step that has these is that step, with set-up in it.
constexpr double kAlikeShare = 0.8;
// Of one repeat's GPU time: more than this after the last is another part of the same step.
constexpr double kMostTimeAfterLast = 0.1;

// A sequence cut at the starts of its whole repeats.
struct Cut {
    Beats head;     // before them
    Beats repeats;  // one after another
    Beats rest;     // a last repeat that the recording cut off
    Beats tail;     // what follows, and repeats nothing
    std::size_t period = 1;

    Beats one() const { return repeats.first(period); }
    bool isHeadAStep() const {
        return head.size() * 2 > period && std::ranges::any_of(head, &Beat::launches) &&
               resemblance() >= kAlikeShare;
    }
    double resemblance() const;
};

std::unordered_set<std::uint32_t> symbolsIn(Beats beats, Symbol symbol) {
    std::unordered_set<std::uint32_t> symbols;
    for (const Beat& beat : beats) symbols.insert(beat.*symbol);
    return symbols;
}

// The share of a repeat's beats that the head has too.
double Cut::resemblance() const {
    const auto inHead = symbolsIn(head, &Beat::loose);
    const auto shared =
        std::ranges::count_if(one(), [&](const Beat& beat) { return inHead.contains(beat.loose); });
    return static_cast<double>(shared) / static_cast<double>(period);
}

std::optional<Cut> cutAtRepeats(Beats beats, Symbol symbol) {
    std::vector<std::uint32_t> symbols;
    symbols.reserve(beats.size());
    for (const Beat& beat : beats) symbols.push_back(beat.*symbol);
    const std::optional<Repeats> found = repeatsThroughMiddle(symbols);
    if (!found || found->length() * 2 < beats.size()) return std::nullopt;
    // Set-up can end anywhere in the first step, so after any the repeats are counted from the end.
    const std::size_t whole = found->count() * found->period;
    const std::size_t first = found->begin == 0 ? 0 : found->end - whole;
    const Cut cut{beats.first(first), beats.subspan(first, whole),
                  beats.subspan(first + whole, found->end - first - whole),
                  beats.subspan(found->end), found->period};
    return std::ranges::any_of(cut.one(), &Beat::launches) ? std::optional(cut) : std::nullopt;
}

Nanos gpuTimeOf(Beats beats) {
    Nanos time{};
    for (const Beat& beat : beats) time += beat.gpuTime;
    return time;
}

bool hasRealWorkOfItsOwn(Beats part, Beats repeat, Symbol symbol) {
    const auto repeated = symbolsIn(repeat, symbol);
    return std::ranges::any_of(part, [&](const Beat& beat) {
        return beat.isRealWork && !repeated.contains(beat.*symbol);
    });
}

// Layers repeat too, but an embedding comes before them or an output head after.
bool areLayers(const Cut& cut) {
    if (std::ranges::any_of(cut.one(), &Beat::marksStep)) return false;
    // A first step may try other kernels, or have other shapes, as a prefill has.
    const Symbol ofHead = cut.isHeadAStep() ? &Beat::loose : &Beat::exact;
    return hasRealWorkOfItsOwn(cut.head, cut.one(), ofHead) ||
           hasRealWorkOfItsOwn(cut.tail, cut.one(), &Beat::exact) ||
           share(gpuTimeOf(cut.tail), gpuTimeOf(cut.one())) > kMostTimeAfterLast;
}

// Each part's step lasts until the next part starts.
std::vector<Step> stepsOfParts(const std::vector<Beats>& parts) {
    std::vector<Step> steps;
    for (const Beats part : parts) {
        const Nanos start = part.front().range.start;
        if (!steps.empty()) steps.back().range.end = start;
        steps.push_back({.range = {start, std::max(part.back().range.end,
                                                   part.back().range.start + Nanos{1})}});
    }
    return steps;
}

// A head that is no step of its own is set-up in the first.
std::vector<Beats> wholeParts(const Cut& cut) {
    std::vector<Beats> parts;
    if (cut.isHeadAStep()) parts.push_back(cut.head);
    for (std::size_t first = 0; first < cut.repeats.size(); first += cut.period)
        parts.push_back(cut.repeats.subspan(first, cut.period));
    parts.front() = {cut.head.data(), parts.front().data() + parts.front().size()};
    return parts;
}

// What follows the last whole part is one more step, which is cut off, if it launches anything.
std::vector<Step> stepsWithRest(std::vector<Beats> parts, Beats rest) {
    const bool endsEarly = std::ranges::any_of(rest, &Beat::launches);
    if (endsEarly) parts.push_back(rest);
    std::vector<Step> steps = stepsOfParts(parts);
    steps.back().isCutOff = endsEarly;
    return steps;
}

std::vector<Step> stepsOfCut(const Cut& cut) {
    const std::vector<Beats> parts = wholeParts(cut);
    // Copies alone are a model's weights being loaded, one after another.
    const auto computes = [](const Beat& beat) { return beat.launches && !beat.onlyCopies; };
    if (parts.size() < kLeastInferredSteps || areLayers(cut) ||
        std::ranges::none_of(cut.one(), computes))
        return {};
    return stepsWithRest(parts, cut.rest);
}

// Every `each` parts as one.
std::vector<Beats> joinedParts(const std::vector<Beats>& parts, std::size_t each) {
    std::vector<Beats> joined;
    for (std::size_t first = 0; first < parts.size(); first += each) {
        const Beats last = parts[first + each - 1];
        joined.emplace_back(parts[first].data(), last.data() + last.size());
    }
    return joined;
}

}  // namespace

std::vector<Step> inferSteps(Beats beats) {
    if (const std::optional<Cut> cut = cutAtRepeats(beats, &Beat::exact)) {
        if (std::vector<Step> steps = stepsOfCut(*cut); !steps.empty()) return steps;
    }
    // Shapes may change from step to step. But by their ops alone unlike layers repeat as well, so
    // that needs more evidence.
    const std::optional<Cut> cut = cutAtRepeats(beats, &Beat::loose);
    const auto isEvidence = [](const Beat& beat) { return beat.marksStep || beat.isInModule; };
    return cut && std::ranges::any_of(cut->one(), isEvidence) ? stepsOfCut(*cut)
                                                              : std::vector<Step>();
}

std::vector<Step> splitIntoSteps(Beats beats, std::int64_t count) {
    if (count == 1) return stepsOfParts({beats});
    std::int64_t repeats = 0;
    for (const Symbol symbol : {&Beat::exact, &Beat::loose}) {
        const std::optional<Cut> cut = cutAtRepeats(beats, symbol);
        if (!cut) continue;
        const std::vector<Beats> parts = wholeParts(*cut);
        if (std::ssize(parts) % count == 0)
            return stepsOfParts(joinedParts(parts, parts.size() / count));
        if (std::ranges::any_of(cut->rest, &Beat::launches) && std::ssize(parts) + 1 == count)
            return stepsWithRest(parts, cut->rest);
        if (repeats == 0) repeats = std::ssize(parts);
    }
    throw UsageError(fmt::format(
        "The {} do not split into {} like steps: {}. Give another --step-count, or name the "
        "annotation that starts a step with --step-by.",
        counted(std::ranges::count_if(beats, &Beat::launches), "launch", "launches"), count,
        repeats == 0 ? "no sequence repeats through them"
                     : fmt::format("one sequence repeats {} times", repeats)));
}

}  // namespace roofwalk
