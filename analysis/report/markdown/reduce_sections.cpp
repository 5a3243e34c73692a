#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/breakdown/group_details.h"
#include "analysis/findings/rule_list.h"
#include "analysis/findings/thresholds.h"
#include "analysis/ops/traits.h"
#include "analysis/report/markdown/category_sections.h"
#include "analysis/report/markdown/finding_markdown.h"
#include "analysis/report/markdown/markdown.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostSoftmaxRows = 10;

std::string bandwidthSection(const Page& page) {
    Nanos below{}, within{}, above{}, tooSmall{};
    for (const GroupStats* stats : groupsIn(page.breakdown, Category::Reduce)) {
        if (!stats->efficiency) continue;
        const double reached = stats->efficiency->ofPeak;
        Nanos& band = stats->efficiency->bound == Bound::Latency ? tooSmall
                      : reached < kHealthyReductionLow           ? below
                      : reached <= kHealthyReductionHigh         ? within
                                                                 : above;
        band += stats->time;
    }
    std::vector<std::string> parts;
    const auto mention = [&](Nanos time, std::string_view where) {
        if (time > Nanos{})
            parts.push_back(fmt::format(
                "{} {}", time == below + within + above + tooSmall ? "all" : formatTime(time),
                where));
    };
    mention(below, "falls short of that");
    mention(within, "is in that range");
    mention(above, "beats it");
    mention(tooSmall, "is in calls too small for bandwidth to matter");
    if (parts.empty()) return {};
    const double peak = page.breakdown.gpu->bandwidth;
    return md::section(3, "Bandwidth",
                       md::paragraph(fmt::format(
                           "{}, here {} to {}. Of this category's time, {}.",
                           healthyReductionText(), formatBandwidth(peak * kHealthyReductionLow),
                           formatBandwidth(peak * kHealthyReductionHigh), listInWords(parts))));
}

// The findings of one rule, and the time of each group that they cover.
struct PatternCover {
    std::map<GroupId, Nanos> time;
    std::map<GroupId, std::size_t> finding;
};

PatternCover coverOfRule(const Page& page, const FindingRule& rule) {
    PatternCover cover;
    for (std::size_t row = 0; row < page.findings.ranked.size(); ++row) {
        if (page.findings.ranked[row].rule != &rule) continue;
        for (const auto& [group, time] : coverageOf(page.breakdown, page.findings.ranked[row])) {
            cover.time[group] += time;
            cover.finding.emplace(group, row);
        }
    }
    return cover;
}

std::string softmaxRole(const Page& page, const GroupStats& stats, const PatternCover& attention) {
    const auto covered = attention.time.find(stats.id);
    if (covered == attention.time.end()) {
        if (page.breakdown.group(stats).owner != Owner::Op) return "unknown: it has no op";
        // Very small attention makes no finding, so there it would not have shown.
        const bool wouldShow = share(stats.time, page.breakdown.total.time) >= kLeastFindingShare;
        return wouldShow ? "standalone" : "standalone, or in attention too small to matter";
    }
    const std::size_t row = attention.finding.at(stats.id);
    std::string role =
        page.findings.ranked[row].likely ? "likely inside attention" : "inside attention";
    if (covered->second < stats.time) {
        role = fmt::format("{} {}, the rest standalone",
                           md::text(formatPercent(share(covered->second, stats.time))), role);
    }
    return fmt::format("{}: {}", role, findingLink(page, row, fmt::format("finding {}", row + 1)));
}

std::string softmaxSection(const Page& page) {
    const PatternCover attention = coverOfRule(page, kUnfusedAttentionRule);
    md::Table table({{"Op"}, {"Arguments"}, {"Time", md::Table::Right}, {"Role"}, {"Called from"}});
    Nanos inside{}, all{};
    std::size_t rows = 0;
    for (const GroupStats* stats : groupsIn(page.breakdown, Category::Reduce)) {
        const OpGroup& group = page.breakdown.group(*stats);
        if (!traitsOf(group.name).has(Trait::Softmax)) continue;
        all += stats->time;
        if (attention.time.contains(stats->id)) inside += attention.time.at(stats->id);
        if (++rows > kMostSoftmaxRows) continue;
        table.add({opCell(group), argumentsCell(group), formatTime(stats->time),
                   softmaxRole(page, *stats, attention), siteCell(page.breakdown, stats->paths)});
    }
    if (all == Nanos{}) return {};
    std::string split =
        fmt::format("Of {} of softmax, {} is inside unfused attention and {} stands alone.",
                    formatTime(all), formatTime(inside), formatTime(all - inside));
    if (inside == all)
        split = fmt::format("All {} of softmax is inside unfused attention.", formatTime(all));
    if (inside == Nanos{}) {
        split = fmt::format("Softmax takes {}. No finding places it inside unfused attention{}.",
                            formatTime(all),
                            share(all, page.breakdown.total.time) < kLeastFindingShare
                                ? ", but attention this small would make none"
                                : "");
    }
    const char* advice =
        inside > Nanos{} ? "Inside attention, do not tune the softmax: fusing removes it, with the "
                           "score matrix that it reads and writes."
                         : "";
    return md::section(3, "Softmax", md::sentences({split, advice}) + table.block());
}

std::string hiddenNormSection(const Page& page) {
    const PatternCover norms = coverOfRule(page, kUnfusedNormRule);
    Nanos time{};
    std::vector<std::string> ops;
    for (const GroupStats* stats : groupsIn(page.breakdown, Category::Reduce)) {
        if (!norms.time.contains(stats->id)) continue;
        time += norms.time.at(stats->id);
        const std::string op = opCell(page.breakdown.group(*stats));
        if (std::ranges::find(ops, op) == ops.end()) ops.push_back(op);
    }
    if (ops.empty()) return {};
    return md::section(3, "Reductions that are norms",
                       md::paragraph(fmt::format(
                           "{} of {} computes the statistics of a norm written as separate ops. "
                           "The elementwise ops around it count under Elementwise; {} covers both.",
                           formatTime(time), listInWords(ops, 4),
                           findingLink(page, norms.finding.begin()->second))));
}

}  // namespace

std::string reduceSections(const Page& page) {
    return bandwidthSection(page) + softmaxSection(page) + hiddenNormSection(page);
}

}  // namespace roofwalk
