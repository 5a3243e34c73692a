#include "analysis/triton/footprint.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

namespace roofwalk {
namespace {

double lastElement(const Footprint& footprint) {
    double last = footprint.origin;
    for (const Footprint::Run& run : footprint.runs) last += run.stride * (run.length - 1);
    return last;
}

bool touchesElement(const Footprint& footprint, double element) {
    double rest = element - footprint.origin;
    if (rest < 0) return false;
    for (auto run = footprint.runs.rbegin(); run != footprint.runs.rend(); ++run)
        rest -= run->stride * std::min(std::floor(rest / run->stride), run->length - 1);
    return rest == 0;
}

double shareOutside(const Footprint& footprint, std::span<const Footprint> others) {
    constexpr int kSamples = 256;
    std::minstd_rand random;  // the same sequence everywhere
    const auto fraction = [&] { return static_cast<double>(random()) / std::minstd_rand::modulus; };
    double outside = 0;
    for (int sample = 0; sample < kSamples; ++sample) {
        double element = footprint.origin;
        for (const Footprint::Run& run : footprint.runs)
            element += run.stride * std::floor(fraction() * run.length);
        outside += std::ranges::none_of(
            others, [&](const Footprint& other) { return touchesElement(other, element); });
    }
    return outside / kSamples;
}

}  // namespace

Footprint footprintOf(double origin, std::vector<Footprint::Run> runs, double mostElements) {
    std::ranges::sort(runs, {}, &Footprint::Run::stride);
    Footprint footprint{.origin = origin};
    for (const Footprint::Run& run : runs) {
        if (run.length <= 0) return {.origin = origin, .elements = 0};
        if (run.length == 1) continue;
        Footprint::Run* inner = footprint.runs.empty() ? nullptr : &footprint.runs.back();
        if (inner && run.stride <= inner->stride * inner->length &&
            std::fmod(run.stride, inner->stride) == 0) {
            inner->length += (run.length - 1) * run.stride / inner->stride;
        } else {
            footprint.runs.push_back(run);
        }
    }
    for (const Footprint::Run& run : footprint.runs) footprint.elements *= run.length;
    footprint.elements =
        std::min({footprint.elements, mostElements, lastElement(footprint) - origin + 1});
    return footprint;
}

double distinctElements(std::span<const Footprint> footprints) {
    std::vector<Footprint> sorted(footprints.begin(), footprints.end());
    std::erase_if(sorted, [](const Footprint& footprint) { return footprint.elements <= 0; });
    if (sorted.empty()) return 0;
    std::ranges::stable_sort(sorted, std::greater(), &Footprint::elements);
    double elements = sorted.front().elements;
    double first = sorted.front().origin, last = lastElement(sorted.front());
    for (std::size_t at = 1; at < sorted.size(); ++at) {
        elements += sorted[at].elements * shareOutside(sorted[at], std::span(sorted).first(at));
        first = std::min(first, sorted[at].origin);
        last = std::max(last, lastElement(sorted[at]));
    }
    return std::round(std::min(elements, last - first + 1));
}

}  // namespace roofwalk
