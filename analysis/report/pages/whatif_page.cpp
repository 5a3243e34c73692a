#include "analysis/report/pages/whatif_page.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/schedule/whatif/prediction_text.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostPathRows = 12;

Prose whatIfHeadline(const StepModel& model, const WhatIf& answer) {
    if (!answer.together) return prose("No prediction. {}", answer.withheld);
    const Prediction& after = *answer.together;
    const Prose now = prose("The {} takes {}", stepNoun(model), *model.step);
    if (answer.changes.empty())
        return prose("{}, and is limited by {}.", now, stepLimitName(after.limitedBy));
    std::vector<Prose> names;
    for (const WhatIf::Alone& change : answer.changes) names.push_back(code(change.name));
    if (after.step.low == *model.step && after.step.high == *model.step) {
        return prose("{}, and would take as long with {}. It is limited by {}.", now,
                     proseList(names), stepLimitName(after.limitedBy));
    }
    return prose("{}. With {} it would take about {}, and be limited by {}.", now, proseList(names),
                 estimateText(after.step), stepLimitName(after.limitedBy));
}

doc::Blocks changesAlone(const WhatIf& answer) {
    if (answer.changes.size() < 2) return {};
    constexpr auto kNumber = doc::Column::Number;
    doc::Table table{{{"Change", doc::Column::LongName},
                      {"Likely", kNumber},
                      {"At best", kNumber},
                      {"At worst", kNumber},
                      {"Then limited by"}}};
    for (const auto& [name, alone] : answer.changes) {
        if (!alone) continue;
        table.rows.push_back({code(name), formatTime(alone->step.likely),
                              formatTime(alone->step.low), formatTime(alone->step.high),
                              stepLimitName(alone->limitedBy)});
    }
    return doc::table(table);
}

Prose pathShares(const StepModel& model, const CriticalPath& path) {
    std::map<PathKind, Nanos> byKind;
    for (const CriticalPath::Part& part : path.parts) byKind[part.kind] += part.time;
    std::vector<std::pair<PathKind, Nanos>> kinds(byKind.begin(), byKind.end());
    std::ranges::stable_sort(kinds, std::greater(), [](const auto& kind) { return kind.second; });
    std::vector<Prose> shares;
    for (const auto& [kind, time] : kinds)
        shares.push_back(
            prose("{} {}", formatPercent(share(time, *model.step)), pathKindKey(kind)));
    return prose("The chain of work and waiting that decides the {}'s time is {}.", stepNoun(model),
                 proseList(shares));
}

}  // namespace

doc::Blocks criticalPathBlocks(const StepModel& model, const CriticalPath& path,
                               std::size_t mostRows) {
    if (path.parts.empty()) return {};
    doc::Table table{{{"Through", doc::Column::LongName},
                      {"Kind"},
                      {"Time", doc::Column::Number},
                      {"Share", doc::Column::Number}}};
    const auto addRow = [&](Prose name, std::string_view kind, Nanos time) {
        table.bars.push_back(share(time, *model.step));
        table.rows.push_back({std::move(name), capitalised(kind), formatTime(time),
                              formatPercent(table.bars.back())});
    };
    const std::size_t shown = path.parts.size() > mostRows ? mostRows - 1 : path.parts.size();
    for (const CriticalPath::Part& part : std::span(path.parts).first(shown)) {
        const bool isOp = part.kind != PathKind::Host && part.kind != PathKind::Latency;
        addRow(isOp ? code(part.name) : Prose(part.name), pathKindKey(part.kind), part.time);
    }
    const auto others = std::span(path.parts).subspan(shown);
    Nanos rest{};
    for (const CriticalPath::Part& part : others) rest += part.time;
    if (!others.empty()) addRow(prose("{} more", std::ssize(others)), {}, rest);
    return doc::paragraph(pathShares(model, path)) + doc::table(table);
}

doc::Blocks whatIfPage(const Breakdown& breakdown, const WhatIf& answer) {
    const StepModel& model = breakdown.stepModel;
    return doc::paragraph(runTitle(breakdown)) +
           doc::paragraph(strong(whatIfHeadline(model, answer))) +
           doc::section("Each change by itself", changesAlone(answer)) +
           doc::section("The critical path, as recorded",
                        criticalPathBlocks(model, criticalPathOf(model), kMostPathRows)) +
           doc::section("Notes", doc::bullets({answer.notes.begin(), answer.notes.end()}));
}

}  // namespace roofwalk
