#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/unicode.h"
#include "analysis/layout/memory_stack.h"
#include "analysis/layout/ticks.h"
#include "analysis/memory/memory_text.h"
#include "analysis/report/render/svg_parts.h"
#include "analysis/report/report.h"

namespace roofwalk {
namespace {

class MemoryFigure {
public:
    MemoryFigure(const Breakdown& breakdown, const PoolUse& use)
        : m_profile(*breakdown.profile),
          m_use(use),
          m_stack(breakdown.profile, use.pool, usualStacking(m_profile)),
          m_range(livelyRangeOf(m_profile, use)),
          m_top(m_stack.axisTop()) {
        for (int column = 0; column < kColumns; ++column) {
            const Nanos start = timeOfColumn(column);
            m_columns.push_back(
                m_stack.columnOf({start, std::max(timeOfColumn(column + 1), start + Nanos{1})}));
        }
    }

    std::string text() const {
        std::string drawn = axes();
        // Each band is drawn from the floor, and the one below it covers the rest.
        for (std::size_t band = m_stack.bands().size(); band-- > 0;) {
            const auto topOfBand = [band](const MemoryStack::Column& column) {
                return std::reduce(column.heights.begin(), column.heights.begin() + band + 1);
            };
            drawn += fmt::format("<path d=\"{}V{}H{}Z\" fill=\"#{:06x}\"/>\n", stairs(topOfBand),
                                 svg::kPlotBottom, svg::kPlotLeft, m_stack.bands()[band].color);
        }
        std::vector<std::string> notes{peakSentences(m_profile, m_use)};
        if (m_use.peakReserved) {
            const Bytes atStart = reservedAt(m_profile, {m_use.pool, 0}).value_or(0);
            drawn += dashedLine(stairs([&](const MemoryStack::Column& column) {
                                    return column.reserved.value_or(atStart);
                                }),
                                svg::kInk);
            notes.front() += " The dashed line is the reserved memory.";
        }
        if (m_use.capacity && *m_use.capacity <= m_top) {
            const double y = yOf(*m_use.capacity);
            drawn += dashedLine(fmt::format("M{} {:.1f}H{}", svg::kPlotLeft, y, svg::kPlotRight),
                                "#cf222e") +
                     svg::textElement({svg::kPlotRight, y - 4}, "end", "#cf222e", "Capacity");
        }
        if (m_range != hull(m_use.ranges.front(), m_use.ranges.back()))
            notes.emplace_back(
                "This is the part of the run that has nearly all of its memory events.");
        if (m_profile.trace.synthetic) notes.emplace_back("Synthetic data.");
        double bottom = svg::kPlotBottom + 44;
        drawn += legend(bottom);
        return svg::figure(fmt::format("Allocated memory: {}", poolName(m_profile, m_use.pool)),
                           drawn, bottom + 6, notes);
    }

private:
    static constexpr int kColumns = static_cast<int>(svg::kPlotRight - svg::kPlotLeft);

    Nanos timeOfColumn(int column) const {
        return column == kColumns
                   ? m_range.end
                   : m_range.start + scaled(m_range.duration(), 1.0 * column / kColumns);
    }
    double yOf(Bytes bytes) const {
        return std::lerp(svg::kPlotBottom, svg::kPlotTop, share(bytes, m_top));
    }

    template <typename HeightOf>
    std::string stairs(HeightOf heightOf) const {
        long y = std::lround(yOf(heightOf(m_columns.front())));
        std::string path = fmt::format("M{} {}", svg::kPlotLeft, y);
        for (int column = 1; column < kColumns; ++column) {
            const long next = std::lround(yOf(heightOf(m_columns[column])));
            if (std::exchange(y, next) != next)
                path += fmt::format("H{}V{}", svg::kPlotLeft + column, y);
        }
        return path + fmt::format("H{}", svg::kPlotRight);
    }

    static std::string dashedLine(std::string_view path, std::string_view ink) {
        return fmt::format(
            "<path d=\"{}\" fill=\"none\" stroke=\"{}\" stroke-dasharray=\"5 4\"/>\n", path, ink);
    }

    std::string axes() const {
        constexpr double kMostTicks = 7;
        std::string drawn;
        const Bytes byteStep = roundStep(static_cast<double>(m_top) / kMostTicks);
        for (Bytes bytes = 0; bytes <= m_top; bytes += byteStep) {
            const double y = yOf(bytes);
            drawn += svg::gridLine({svg::kPlotLeft, y}, {svg::kPlotRight, y}) +
                     svg::textElement({svg::kPlotLeft - 8, y + 4}, "end", svg::kMutedInk,
                                      bytes == 0 ? "0" : formatMemory(bytes));
        }
        const Nanos timeStep{
            roundStep(static_cast<double>(m_range.duration().count()) / kMostTicks)};
        const Nanos skipped = m_range.start - extentWithMemory(m_profile).start;
        for (Nanos time = skipped / timeStep * timeStep; time <= skipped + m_range.duration();
             time += timeStep) {
            if (time < skipped) continue;
            const double x = std::lerp(svg::kPlotLeft, svg::kPlotRight,
                                       share(time - skipped, m_range.duration()));
            drawn += svg::gridLine({x, svg::kPlotTop}, {x, svg::kPlotBottom + 4}) +
                     svg::textElement({x, svg::kPlotBottom + 17}, "middle", svg::kMutedInk,
                                      time == Nanos{} ? "0" : formatTime(time));
        }
        return drawn;
    }

    // Moves `baseline` down to its last line.
    std::string legend(double& baseline) const {
        constexpr double kMargin = 16;
        constexpr std::size_t kLongestName = 40;  // characters
        std::string drawn;
        double x = kMargin;
        for (const MemoryStack::Band& band : m_stack.bands()) {
            const std::string name = elide(band.name, kLongestName);
            const double width =
                2 * kMargin + svg::kCharacterWidth * static_cast<double>(characterCount(name));
            if (x + width > svg::kWidth) {
                x = kMargin;
                baseline += svg::kLineHeight + 2;
            }
            drawn += fmt::format(
                         "<rect x=\"{}\" y=\"{}\" width=\"10\" height=\"10\" fill=\"#{:06x}\"/>\n",
                         x, baseline - 9, band.color) +
                     svg::textElement({x + 14, baseline}, "start", svg::kInk, name);
            x += width;
        }
        return drawn;
    }

    const Profile& m_profile;
    const PoolUse& m_use;
    MemoryStack m_stack;
    TimeRange m_range;
    Bytes m_top;
    std::vector<MemoryStack::Column> m_columns;
};

}  // namespace

std::string memorySvg(const Breakdown& breakdown) {
    const PoolUse* use = breakdown.memory.main();
    return use ? MemoryFigure(breakdown, *use).text() : "";
}

}  // namespace roofwalk
