#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/breakdown/roofline.h"
#include "analysis/findings/thresholds.h"
#include "analysis/report/category_depth.h"
#include "analysis/report/finding_markdown.h"
#include "analysis/report/markdown.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostOperationRows = 10;
constexpr double kSignificantShare = 0.05;  // of GPU time
constexpr double kWorthMentioning = 0.01;   // of the category's time

// One category's file.
class CategoryNote {
public:
    explicit CategoryNote(const Page& page)
        : m_page(page),
          m_breakdown(page.breakdown),
          m_category(*page.category),
          m_groups(groupsIn(m_breakdown, m_category)),
          m_total(categoryTotal(m_breakdown, m_category)),
          m_time(m_breakdown.weight(m_total)),
          m_roofline(rooflineOf(m_breakdown, m_category)) {
        for (std::size_t row = 0; row < page.findings.ranked.size(); ++row) sortFinding(row);
        std::ranges::stable_sort(m_related, std::greater{}, &Related::time);
    }

    std::string markdown() const {
        return md::heading(1, fmt::format("{} findings", categoryLabel(m_category))) +
               runBlock(m_page) + conclusion() + md::section(2, "Significance", significance()) +
               md::section(2, "Operations", operations() + depth()) +
               md::section(2, "Findings", findings()) + md::section(2, "Limits", limits());
    }

private:
    // A finding filed elsewhere that covers some of this category's kernels.
    struct Related {
        std::size_t row = 0;
        Nanos time{};
    };

    void sortFinding(std::size_t row) {
        const Finding& finding = m_page.findings.ranked[row];
        if (finding.category == m_category) return m_own.push_back(row);
        if (finding.onlyInforms) return;
        Nanos here{};
        for (const auto& [group, time] : coverageOf(m_breakdown, finding)) {
            if (m_page.profile().groups[group].category == m_category) here += time;
        }
        if (share(here, m_time) >= kWorthMentioning) m_related.push_back({row, here});
    }

    bool isSignificant() const {
        return share(m_time, m_breakdown.weight(m_breakdown.total)) >= kSignificantShare;
    }
    std::string partText(Nanos time) const { return md::text(formatPercent(share(time, m_time))); }

    std::string conclusion() const {
        if (m_page.profile().isCpuOnly()) {
            return md::paragraph(
                "**The trace has no GPU work**, so this file only lists CPU time.");
        }
        return md::sentences({m_own.empty() ? withoutOwnFinding() : withOwnFinding(),
                              isSignificant() || !m_own.empty() ? waitingGpu() : ""});
    }

    std::string withOwnFinding() const {
        const bool skipsFirst = m_own.size() > 1 && m_page.findings.ranked[m_own[0]].onlyInforms;
        const std::size_t row = m_own[skipsFirst ? 1 : 0];
        const Finding& top = m_page.findings.ranked[row];
        if (top.onlyInforms) {
            return fmt::format("{} See {}.", titleSentence(top), findingLink(m_page, row));
        }
        std::string lead =
            fmt::format("**Start with {}.** {}", findingLink(m_page, row), titleSentence(top));
        if (top.saving) lead += fmt::format(" Likely saving: {}.", savingText(*top.saving));
        // A better-ranked finding on the same kernels comes first, wherever it is filed.
        std::size_t first = row;
        for (const Related& related : m_related) {
            if (std::ranges::count(top.overlaps, related.row) > 0)
                first = std::min(first, related.row);
        }
        if (first == row) return lead;
        return fmt::format(
            "**Start with {}**, which covers kernels of this category too. {} If you cannot change "
            "that, see {}.",
            findingLink(m_page, first), titleSentence(m_page.findings.ranked[first]),
            findingLink(m_page, row));
    }

    std::string withoutOwnFinding() const {
        if (!m_related.empty() && share(m_related.front().time, m_time) >= 0.2) {
            return fmt::format("**{} of this category's time belongs to {}**; start there.",
                               partText(m_related.front().time),
                               findingLink(m_page, m_related.front().row));
        }
        if (m_groups.empty()) return "**Nothing counts under this category itself.**";
        if (!isSignificant()) {
            return fmt::format("**Nothing worth changing here:** it is {} of GPU time.",
                               m_page.shareText(m_time));
        }
        const Standing standing = standingOf();
        if (standing.unjudged * 2 > m_time) {
            return fmt::format(
                "**No finding, but {} of this time has no roof to be held against**, "
                "so that is no proof of health.",
                partText(standing.unjudged));
        }
        if (standing.latency * 2 > m_time) {
            return fmt::format(
                "**No kernel here is worth tuning:** {} of the time is in calls so "
                "small that latency limits them. Only fewer, larger calls help.",
                partText(standing.latency));
        }
        return fmt::format(
            "**Little to gain here:** these ops reach {} of the achievable rate, and no rule finds "
            "a problem worth {} of GPU time.",
            standing.reached(standing.achievable), formatThreshold(kLeastFindingShare));
    }

    std::string waitingGpu() const {
        const Activity& activity = m_breakdown.activity;
        if (activity.verdict != Verdict::LaunchBound && activity.verdict != Verdict::HostBound)
            return {};
        const bool isExplained =
            !m_page.findings.ranked.empty() && !m_page.findings.ranked[0].category;
        return fmt::format(
            "The GPU is idle for {} of the span, so faster kernels will not help "
            "until that is fixed{}.",
            formatPercent(share(activity.idle, activity.span)),
            isExplained ? ": see " + findingLink(m_page, 0) : "");
    }

    // The category's time by what limits it.
    struct Standing {
        Nanos compute{}, memory{}, latency{}, unjudged{};
        // What the first two would take at data-sheet rates, and at achievable ones.
        Nanos ideal{}, achievable{};
        bool bytesInDoubt = false;

        std::string reached(Nanos best) const {
            return (bytesInDoubt ? "at least " : "") +
                   md::text(formatPercent(share(best, compute + memory)));
        }
    };

    Standing standingOf() const {
        Standing standing;
        for (const GroupStats* stats : m_groups) {
            if (!stats->efficiency) {
                standing.unjudged += stats->time;
            } else if (stats->efficiency->bound == Bound::Latency) {
                standing.latency += stats->time;
            } else {
                (stats->efficiency->bound == Bound::Compute ? standing.compute : standing.memory) +=
                    stats->time;
                standing.ideal += scaled(stats->time, stats->efficiency->ofPeak);
                standing.achievable +=
                    scaled(stats->time, std::min(stats->efficiency->ofAchievable, 1.0));
                standing.bytesInDoubt |= stats->efficiency->ofPeakAtMost.has_value();
            }
        }
        return standing;
    }

    std::string significance() const {
        if (m_groups.empty()) return {};
        return md::sentences({sizeSentence(), expectation(), largerCategories()}) +
               md::paragraph(boundSentence());
    }

    std::string sizeSentence() const {
        std::string name(categoryLabel(m_category));
        if (m_category == Category::Other) {
            std::vector<std::string> kinds;
            for (const CategoryStats& stats : m_breakdown.categories) {
                if (stats.category == m_category)
                    kinds.push_back(toLower(categoryLabel(m_category, stats.kind)));
            }
            name += fmt::format(" ({})", join(kinds, ", "));
        }
        return fmt::format(
            "{} takes {}, {} of {}, in {} of {}.", name, formatTime(m_time),
            m_page.shareText(m_time),
            m_page.profile().bundle ? "the bundle's GPU time" : timeName(m_page.profile()),
            counted(m_total.calls, "call"), counted(std::ssize(m_groups), "op group"));
    }

    std::string expectation() const {
        if (m_page.profile().isCpuOnly()) return {};
        if (m_category == Category::Reduce) {
            // A bundle may hold only some of the run's categories.
            const Activity& activity = m_breakdown.activity;
            const Nanos computeTime = m_page.profile().bundle
                                          ? std::max(activity.computeTime, activity.computing())
                                          : activity.computeTime;
            return fmt::format("Reductions are typically 5–10% of compute time; here they are {}.",
                               md::text(formatPercent(share(m_time, computeTime))));
        }
        if (m_category == Category::Triton) {
            return fmt::format(
                "Custom kernels have no standard efficiency; one under {} of its roof counts as "
                "slow.",
                formatThreshold(kSlowTriton));
        }
        if (m_category != Category::Other) return {};
        return isSignificant() ? "This category is usually low priority, but not in this run."
                               : "As usual, it is low priority.";
    }

    std::string largerCategories() const {
        constexpr std::size_t kMostNamed = 3;
        std::vector<std::string> larger;
        for (const Category other : reportedCategories(m_breakdown, m_page.findings)) {
            if (other == m_category) break;
            larger.push_back(fmt::format(
                "{} ({})", linkTo(m_page, other, categoryLabel(other)),
                m_page.shareText(m_breakdown.weight(categoryTotal(m_breakdown, other)))));
        }
        if (larger.empty())
            return m_time < m_breakdown.weight(m_breakdown.total) ? "It is the largest category."
                                                                  : "";
        return fmt::format("{} {} larger.", listInWords(larger, kMostNamed),
                           larger.size() == 1 ? "is" : "are");
    }

    std::string boundSentence() const {
        const Standing standing = standingOf();
        std::vector<std::string> parts;
        const auto mention = [&](Nanos time, std::string_view bound) {
            if (share(time, m_time) >= kWorthMentioning)
                parts.push_back(fmt::format("{} {}", partText(time), bound));
        };
        mention(standing.compute, "compute-bound");
        mention(standing.memory, "memory-bound");
        const bool hasRoof = !parts.empty();
        mention(standing.latency, "latency-bound");
        if (parts.empty() || share(standing.unjudged, m_time) > 0.8) return {};
        std::string sentence = fmt::format("By time it is {}.", listInWords(parts));
        if (!hasRoof) return sentence;
        const bool isAll = share(standing.compute + standing.memory, m_time) > 1 - kWorthMentioning;
        return fmt::format("{} {} reaches {} of the data-sheet roof.", sentence,
                           isAll ? "It" : "The part that a roof limits",
                           standing.reached(standing.ideal));
    }

    std::string operations() const {
        constexpr auto kRight = md::Table::Right;
        md::Table table({{"#", kRight},
                         {"Op"},
                         {"Arguments"},
                         {"Calls", kRight},
                         {"Time", kRight},
                         {fmt::format("Of {}", timeName(m_page.profile())), kRight},
                         {"Rate", kRight},
                         {"Of roof", kRight},
                         {"Bound"},
                         {"Called from"}});
        const std::size_t shown = std::min(m_groups.size(), kMostOperationRows);
        Nanos rest = m_time;
        for (std::size_t row = 0; row < shown; ++row) {
            const GroupStats& stats = *m_groups[row];
            const OpGroup& group = m_breakdown.group(stats);
            const Nanos time = m_breakdown.weight(stats);
            rest -= time;
            table.add({std::to_string(row + 1), opCell(group), argumentsCell(group),
                       formatCount(stats.calls), formatTime(time), m_page.shareText(time),
                       rateCell(stats), efficiencyCell(stats), boundCell(stats),
                       siteCell(m_breakdown, stats.paths)});
        }
        std::string block = table.block();
        if (shown < m_groups.size()) {
            block += md::paragraph(fmt::format(
                "Not listed: {}, {} in all.",
                counted(std::ssize(m_groups) - shown, "smaller group"), formatTime(rest)));
        }
        if (m_roofline.bandwidthDots.empty()) return block;
        return block + md::paragraph(
                           "!" + md::link(fmt::format("Roofline of {}", categoryLabel(m_category)),
                                          rooflineFileName(m_category)));
    }

    std::string depth() const {
        if (m_page.profile().isCpuOnly()) return {};
        switch (m_category) {
        case Category::Reduce: return reduceSections(m_page);
        case Category::Triton: return tritonSections(m_page);
        case Category::Other: return otherSections(m_page);
        default: return {};
        }
    }

    std::string findings() const {
        std::string written;
        for (const std::size_t row : m_own) written += findingMarkdown(m_page, row);
        std::vector<std::string> related;
        for (const Related& item : m_related) {
            related.push_back(fmt::format(
                "{} ({}) of this category is in {}: {}", formatTime(item.time), partText(item.time),
                findingLink(m_page, item.row), titleSentence(m_page.findings.ranked[item.row])));
        }
        written += md::section(3, "Filed under other categories", md::bullets(related));
        return written.empty() ? md::paragraph("None.") : written;
    }

    std::string limits() const {
        std::vector<std::string> items = warningItems(m_breakdown.warnings);
        for (const auto& [reason, time] : m_roofline.missing) {
            if (share(time, m_time) < kWorthMentioning) continue;
            items.push_back(fmt::format("{} ({} of this category) has no roofline: {}.",
                                        formatTime(time), partText(time),
                                        md::text(noCostText(reason))));
        }
        for (std::size_t row = 0; row < std::min(m_groups.size(), kMostOperationRows); ++row) {
            const GroupStats& stats = *m_groups[row];
            if (!stats.efficiency || stats.efficiency->ofPeak <= 1) continue;
            items.push_back(
                fmt::format("Row {} is above its roof. {}", row + 1,
                            md::text(explainAboveRoof(*m_breakdown.group(stats).knownCost(),
                                                      *m_breakdown.gpu))));
        }
        if (m_roofline.modelled > Nanos{}) {
            items.emplace_back(
                "FLOPs and bytes are the least that the shapes require, not hardware counters.");
        }
        items.push_back(notRunSentence(m_page.findings));
        return md::bullets(items);
    }

    const Page& m_page;
    const Breakdown& m_breakdown;
    Category m_category;
    std::vector<const GroupStats*> m_groups;
    Tally m_total;
    Nanos m_time;
    Roofline m_roofline;
    std::vector<std::size_t> m_own;
    std::vector<Related> m_related;
};

}  // namespace

std::string categoryMarkdown(const Breakdown& breakdown, const Findings& findings,
                             Category category, Siblings siblings) {
    const Page page{breakdown, findings, category, siblings};
    return CategoryNote(page).markdown();
}

}  // namespace roofwalk
