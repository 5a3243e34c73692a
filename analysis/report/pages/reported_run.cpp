#include "analysis/report/pages/reported_run.h"

#include <set>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/layout/roofline.h"
#include "analysis/report/pages/run_figures.h"

namespace roofwalk {
namespace {

constexpr std::size_t kLongestCell = 64;  // characters

std::string gpuWithPeaks(const Breakdown& breakdown, std::optional<Category> only) {
    if (!breakdown.gpu) {
        if (!breakdown.profile->supports(Capability::GpuWork)) return {};
        const std::string& name = breakdown.profile->gpu.name;
        return fmt::format("{}; peaks unknown", name.empty() ? "not named" : name);
    }
    std::vector<std::string> peaks{formatBandwidth(breakdown.gpu->bandwidth)};
    const Roofline roofline = rooflineOf(breakdown, only);
    for (const Roof& roof : roofline.dots.empty() ? std::vector<Roof>{} : roofline.roofs) {
        peaks.push_back(fmt::format("{} {}", formatFlopRate(roof.peak), mathLabel(roof.math)));
    }
    return fmt::format("{}; peaks {}", breakdown.gpu->name, join(peaks, ", "));
}

doc::Blocks syntheticLabel(bool isSynthetic, const Prose& which) {
    if (!isSynthetic) return {};
    return doc::caution(
        prose("{} {} are made up, not recorded.", strong("Synthetic data."), which));
}

}  // namespace

std::string ReportedRun::shareText(Nanos time) const {
    return formatPercent(share(time, breakdown.weight(breakdown.total)));
}

Prose categoryLink(Category category, Kind kind) {
    return linked(categoryLabel(category, kind), {Link::To::Category, indexOf(category)});
}

doc::Blocks runIntroduction(const Breakdown& breakdown, std::optional<Category> only) {
    std::vector<doc::Facts::Row> rows = stepTimeFacts(breakdown);
    std::ranges::move(inputFacts(breakdown, only), std::back_inserter(rows));
    return syntheticNotice(*breakdown.profile) + doc::facts(std::move(rows));
}

doc::Blocks syntheticNotice(const Profile& profile) {
    return syntheticLabel(profile.trace.synthetic, prose("The times of `{}`", profile.name));
}

std::vector<doc::Facts::Row> inputFacts(const Breakdown& breakdown, std::optional<Category> only) {
    const Profile& profile = *breakdown.profile;
    return {{capitalised(profile.noun()), prose("`{}`; {}", profile.name, scopeText(breakdown))},
            {"GPU", gpuWithPeaks(breakdown, only)}};
}

doc::Blocks partlySynthetic(bool isSynthetic) {
    return syntheticLabel(isSynthetic, "Some of these times");
}

doc::Blocks whyMissing(const Breakdown& breakdown, Capabilities needs, std::string_view part) {
    const std::vector<Capability> lacking = breakdown.capabilities.lacking(needs);
    if (lacking.empty()) return {};
    const Profile& profile = *breakdown.profile;
    return doc::paragraph(prose("This {} has no {}, so this page has no {}. {}", profile.noun(),
                                capabilityNoun(lacking.front()), part,
                                profile.howToGet(lacking.front())));
}

doc::Blocks warningsNotice(std::span<const Warning> warnings) {
    if (warnings.empty()) return {};
    const Prose first = prose("{} {}", strong("Warning:"), warnings.front().message);
    if (warnings.size() == 1) return doc::caution(first);
    return doc::caution(
        prose("{} Limits, at the end, has {} more.", first, std::ssize(warnings) - 1));
}

doc::Blocks limitsSection(std::span<const Warning> warnings, const std::vector<Prose>& more) {
    std::vector<Prose> items;
    for (const Warning& warning : warnings)
        items.push_back(prose("{} {}", strong("Warning:"), warning.message));
    items.insert(items.end(), more.begin(), more.end());
    return doc::section("Limits", doc::bullets(std::move(items)));
}

Prose operationCell(const OpGroup& group) {
    return code(elide(operationName(group), kLongestCell));
}

Prose opCell(const OpGroup& group) {
    return code(elide(opLabel(group), kLongestCell));
}

Prose argumentsCell(const OpGroup& group) {
    return markedOpDetail(group, kLongestCell);
}

std::string rateCell(const GroupStats& stats) {
    const bool byFlops = stats.efficiency && stats.efficiency->underComputeRoof;
    if (byFlops && stats.flopRate) return formatFlopRate(*stats.flopRate);
    return stats.bandwidth ? formatBandwidth(*stats.bandwidth) : "";
}

std::string efficiencyCell(const GroupStats& stats) {
    if (!stats.efficiency) return {};
    std::string least = formatPercent(stats.efficiency->ofPeak);
    const std::string most =
        formatPercent(stats.efficiency->ofPeakAtMost.value_or(stats.efficiency->ofPeak));
    if (most == least) return least;
    least.pop_back();
    return least + "–" + most;
}

std::string boundCell(const GroupStats& stats) {
    return stats.efficiency ? std::string(boundKey(stats.efficiency->bound)) : "";
}

std::string siteCell(const Breakdown& breakdown, std::span<const PathId> paths) {
    std::set<std::string> sites;
    std::string first;
    for (const SiteShare& share : callSitesOf(breakdown, paths)) {
        std::string site = callSiteText(share.site);
        if (site.empty()) continue;
        if (sites.empty()) first = elide(site, kLongestCell);
        sites.insert(std::move(site));
    }
    if (sites.empty()) return {};
    return sites.size() == 1 ? first : fmt::format("{} and {} more", first, sites.size() - 1);
}

}  // namespace roofwalk
