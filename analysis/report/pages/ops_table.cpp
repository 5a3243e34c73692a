#include "analysis/base/format.h"
#include "analysis/report/pages/run_figures.h"
#include "analysis/report/pages/shared_pages.h"
#include "analysis/report/palette.h"

namespace roofwalk {
namespace {

class OpsTable {
public:
    explicit OpsTable(const Breakdown& breakdown) : m_breakdown(breakdown) {
        m_table.columns = {{"Op"}};
        for (const char* title :
             {"Time", "Share", "Calls", "Per call", "Of roof", "FLOP/s", "Bandwidth", "FLOP/byte"})
            m_table.columns.push_back({title, doc::Column::Number});
        m_table.columns.insert(m_table.columns.end(), {{"Bound"}, {"Category"}, {"Called from"}});
    }

    void addOp(std::size_t row, std::vector<std::string> note) {
        const GroupStats& stats = m_breakdown.groups[row];
        const OpGroup& group = m_breakdown.group(stats);
        m_table.looks.push_back({categoryColor(group.category, group.kind), Link{Link::To::Op, row},
                                 argumentsCell(group), std::move(note)});
        m_table.rows.push_back({opCell(group)});
        addTally(stats);
        const Nanos perCall = m_breakdown.weight(stats) / std::max<std::int64_t>(stats.calls, 1);
        addFigure(formatTime(perCall), toMicros(perCall));
        addFigure(efficiencyCell(stats),
                  stats.efficiency ? std::optional(stats.efficiency->ofPeak) : std::nullopt);
        addRate(stats.flopRate, formatFlopRate);
        addRate(stats.bandwidth, formatBandwidth);
        addRate(stats.intensity, formatNumber);
        m_table.rows.back().emplace_back(boundCell(stats));
        m_table.rows.back().emplace_back(categoryLabel(group.category, group.kind));
        m_table.rows.back().emplace_back(siteCell(m_breakdown, stats.paths));
        m_table.sortableRows = m_table.rows.size();
    }

    void addSum(Prose name, const Tally& tally) {
        m_table.rows.push_back({std::move(name)});
        addTally(tally);
    }

    doc::Blocks finish() { return doc::table(std::move(m_table)); }

private:
    void addFigure(const std::string& text, std::optional<double> value) {
        m_table.columns[m_table.rows.back().size()].values.push_back(value);
        m_table.rows.back().emplace_back(text);
    }

    void addRate(std::optional<double> rate, std::string (*format)(double)) {
        rate > 0 ? addFigure(format(*rate), rate) : addFigure({}, std::nullopt);
    }

    void addTally(const Tally& tally) {
        const Nanos time = m_breakdown.weight(tally);
        addFigure(formatTime(time), toMicros(time));
        addFigure(formatPercent(m_breakdown.shareOf(tally)), toMicros(time));
        addFigure(formatCount(tally.calls), static_cast<double>(tally.calls));
    }

    const Breakdown& m_breakdown;
    doc::Table m_table;
};

std::vector<std::string> noteLinesOn(const ReportedRun& run, GroupId group) {
    const doc::Blocks quoted = doc::quote(textOfNotes(run.notes.onGroup(group)));
    return quoted.empty() ? std::vector<std::string>()
                          : std::get<doc::Quote>(quoted[0].content).lines;
}

// Says what a reader who has not met Roofwalk could not guess.
doc::Blocks opsKey(const Breakdown& breakdown) {
    const bool hasRoofs = std::ranges::any_of(
        breakdown.groups, [](const GroupStats& stats) { return stats.efficiency.has_value(); });
    const bool borrows = std::ranges::any_of(breakdown.groups, [&](const GroupStats& stats) {
        return breakdown.group(stats).isBorrowed;
    });
    return doc::sentences(
        {prose("A row is the calls of one op with the same arguments and kernels. Time is {}{}.",
               timeName(*breakdown.profile), totalsScopeSuffix(breakdown)),
         hasRoofs ? "“Of roof” is its speed as a share of what the data-sheet peaks allow." : "",
         borrows ? "Borrowed arguments come from another recording, or from a graph's capture."
                 : ""});
}

}  // namespace

doc::Blocks opsTableBlocks(const ReportedRun& run, std::size_t mostRows) {
    const Breakdown& breakdown = run.breakdown;
    if (breakdown.groups.empty()) return {};
    OpsTable table(breakdown);
    Tally rest;
    std::int64_t unlisted = 0;
    for (std::size_t row = 0; row < breakdown.groups.size(); ++row) {
        std::vector<std::string> note = noteLinesOn(run, breakdown.groups[row].id);
        if (row < mostRows || !note.empty()) {
            table.addOp(row, std::move(note));
        } else {
            rest += breakdown.groups[row];
            ++unlisted;
        }
    }
    if (unlisted > 0) table.addSum(prose("and {} more", unlisted), rest);
    table.addSum(strong("All " + formatCount(std::ssize(breakdown.groups))), breakdown.total);
    return opsKey(breakdown) + table.finish();
}

}  // namespace roofwalk
