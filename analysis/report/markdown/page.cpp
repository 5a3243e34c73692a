#include "analysis/report/markdown/page.h"

#include <set>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/layout/roofline.h"
#include "analysis/report/markdown/markdown.h"

namespace roofwalk {
namespace {

constexpr std::size_t kLongestCell = 64;  // characters

// The peaks that this file's ops are held against.
std::string peaksText(const Page& page) {
    const GpuSpec& gpu = *page.breakdown.gpu;
    std::vector<std::string> peaks{formatBandwidth(gpu.bandwidth)};
    const Roofline roofline = rooflineOf(page.breakdown, page.category);
    for (const Roof& roof : roofline.dots.empty() ? std::vector<Roof>{} : roofline.roofs) {
        peaks.push_back(fmt::format("{} {}", formatFlopRate(roof.peak), mathLabel(roof.math)));
    }
    return join(peaks, ", ");
}

std::string gpuLine(const Page& page) {
    if (page.breakdown.gpu) {
        return fmt::format("**GPU:** {}; peaks {}", md::text(page.breakdown.gpu->name),
                           peaksText(page));
    }
    if (!page.profile().supports(Capability::GpuWork)) return {};
    const std::string& name = page.profile().gpu.name;
    return fmt::format("**GPU:** {}; peaks unknown", name.empty() ? "not named" : md::text(name));
}

}  // namespace

std::string Page::shareText(Nanos time) const {
    return md::text(formatPercent(share(time, breakdown.weight(breakdown.total))));
}

std::vector<Category> reportedCategories(const Breakdown& breakdown, const Findings& findings) {
    const auto timeOf = [&](Category category) {
        return breakdown.weight(categoryTotal(breakdown, category));
    };
    std::vector<Category> reported;
    for (const Category category : kCategories) {
        const bool hasFinding = std::ranges::any_of(
            findings.ranked, [&](const Finding& finding) { return finding.category == category; });
        if (hasFinding || categoryTotal(breakdown, category).calls > 0)
            reported.push_back(category);
    }
    std::ranges::stable_sort(reported, std::greater{}, timeOf);
    return reported;
}

std::vector<const GroupStats*> groupsIn(const Breakdown& breakdown, Category category) {
    std::vector<const GroupStats*> groups;
    for (const GroupStats& stats : breakdown.groups) {
        if (breakdown.group(stats).category == category) groups.push_back(&stats);
    }
    return groups;
}

std::string findingsFileName(Category category) {
    return fmt::format("{}_findings.md", categoryKey(category));
}

std::string rooflineFileName(Category category) {
    return fmt::format("{}_roofline.svg", categoryKey(category));
}

std::string linkTo(const Page& page, std::optional<Category> file, std::string_view label,
                   std::string_view anchor) {
    if (file == page.category) return anchor.empty() ? std::string(label) : md::link(label, anchor);
    const bool isWritten = file ? page.siblings != Siblings::None : page.siblings == Siblings::All;
    if (!isWritten) return std::string(label);
    std::string target = file ? findingsFileName(*file) : "../summary.md";
    if (!page.category) target = fmt::format("{}/{}", kFindingsFolder, target);
    return md::link(label, target += anchor);
}

std::string runBlock(const Page& page) {
    const Profile& profile = page.profile();
    return syntheticNote(profile) +
           md::bullets({fmt::format("**{}:** {}; {}", capitalised(profile.noun()),
                                    md::code(profile.name), md::text(scopeText(page.breakdown))),
                        gpuLine(page)});
}

std::string syntheticNote(const Profile& profile) {
    if (!profile.trace.synthetic) return {};
    return md::paragraph(
        fmt::format("> **Synthetic data.** The times of {} are made up, not recorded.",
                    md::code(profile.name)));
}

std::vector<std::string> warningItems(std::span<const Warning> warnings) {
    std::vector<std::string> items;
    for (const Warning& warning : warnings)
        items.push_back("**Warning:** " + md::text(warning.message));
    return items;
}

std::string cautionText(const Breakdown& breakdown) {
    std::vector<std::string> parts;
    if (breakdown.profile->trace.synthetic) parts.emplace_back("Synthetic data.");
    std::vector<std::string> kinds;
    for (const Warning& warning : breakdown.warnings) kinds.push_back(warning.kind);
    if (!kinds.empty()) parts.push_back(fmt::format("Warnings: {}.", join(kinds, ", ")));
    return join(parts, " ");
}

std::string opCell(const OpGroup& group) {
    return md::code(elide(group.name, kLongestCell));
}

std::string argumentsCell(const OpGroup& group) {
    return md::code(elide(argumentsText(group), kLongestCell));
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
    if (most == least) return md::text(least);
    least.pop_back();
    return md::text(least + "–" + most);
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
        if (sites.empty()) first = md::text(elide(site, kLongestCell));
        sites.insert(std::move(site));
    }
    if (sites.empty()) return {};
    return sites.size() == 1 ? first : fmt::format("{} and {} more", first, sites.size() - 1);
}

}  // namespace roofwalk
