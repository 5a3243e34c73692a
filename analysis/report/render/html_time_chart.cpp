#include <map>

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/layout/ticks.h"
#include "analysis/report/render/html_text.h"

// Without its script the chart is whole, at one zoom. timeline.js reads the bars back.
namespace roofwalk::html {
namespace {

// A lane's own units, which are stretched to fit.
constexpr std::int64_t kLaneLength = 1'000'000;
constexpr std::int64_t kLaneHeight = 10;

bool needsLightInk(std::uint32_t color) {
    const auto channel = [color](int shift) { return (color >> shift) & 0xFF; };
    return 0.2126 * channel(16) + 0.7152 * channel(8) + 0.0722 * channel(0) < 125;
}

class TimeChartWriter {
public:
    TimeChartWriter(const doc::TimeChart& chart, const Text& text) : m_chart(chart), m_text(text) {}

    std::string figure() const {
        std::string titles, lanes;
        for (const doc::TimeChart::Row& row : m_chart.rows) {
            const std::string_view look = row.isHeading ? " heading" : "";
            titles += fmt::format(R"(<div class="lane{}">{}</div>)", look, m_text.plain(row.title));
            lanes +=
                fmt::format("<div class=\"lane{}\">{}{}</div>\n", look, drawing(row), labels(row));
        }
        return fmt::format(
            R"(<figure class="timeline" data-nanoseconds="{}"><div class="lane-titles">{}</div>
<div class="scroller" tabindex="0" role="group" aria-label="Timeline"><div class="sheet"><div class="ruler">{}</div>
{}</div></div><ol hidden>{}</ol></figure>
)",
            m_chart.length.count(), titles, ticks(), lanes, subjects());
    }

private:
    double percentOf(Nanos time) const { return 100 * share(time, m_chart.length); }
    std::int64_t unitsOf(Nanos time) const {
        return std::llround(share(time, m_chart.length) * kLaneLength);
    }

    std::string ticks() const {
        constexpr double kMostTicks = 6;
        const Nanos step{roundStep(static_cast<double>(m_chart.length.count()) / kMostTicks)};
        const Nanos last = scaled(m_chart.length, 0.92);  // a later label would be cut
        std::string written;
        for (Nanos time{}; time <= last; time += step) {
            written += fmt::format(R"(<span style="left:{:.2f}%">{}</span>)", percentOf(time),
                                   time == Nanos{} ? "0" : formatTime(time));
        }
        return written;
    }

    // A merged bar is as tall as it is full.
    std::string rectangle(const doc::TimeChart::Bar& bar) const {
        const double fill = bar.count > 1 ? share(bar.time, bar.range.duration()) : 1;
        const std::int64_t height =
            std::clamp<std::int64_t>(std::llround(fill * kLaneHeight), 1, kLaneHeight);
        const std::int64_t left = unitsOf(bar.range.start);
        return fmt::format(R"(<rect x="{}" width="{}" height="{}" data-time="{}"{}/>)", left,
                           std::max<std::int64_t>(unitsOf(bar.range.end) - left, 1), height,
                           formatTime(bar.time),
                           bar.count > 1 ? fmt::format(R"( data-count="{}")", bar.count) : "");
    }

    std::string drawing(const doc::TimeChart::Row& row) const {
        std::map<std::size_t, std::string> bySubject;
        for (const doc::TimeChart::Bar& bar : row.bars) bySubject[bar.subject] += rectangle(bar);
        std::string groups;
        for (const auto& [subject, rectangles] : bySubject) {
            groups += fmt::format("<g fill=\"#{:06x}\" data-subject=\"{}\">{}</g>\n",
                                  m_chart.subjects[subject].color, subject, rectangles);
        }
        return fmt::format(
            R"(<svg viewBox="0 0 {} {}" preserveAspectRatio="none" aria-hidden="true">{}</svg>)",
            kLaneLength, kLaneHeight, groups);
    }

    std::string labels(const doc::TimeChart::Row& row) const {
        constexpr double kLeastLabelled = 5;  // percent of the width
        std::string written;
        for (const doc::TimeChart::Bar& bar : row.bars) {
            if (bar.count > 1 || percentOf(bar.range.duration()) < kLeastLabelled) continue;
            const doc::TimeChart::Subject& subject = m_chart.subjects[bar.subject];
            written += fmt::format(
                R"(<span{} style="left:{:.2f}%;width:{:.2f}%"><b>{} · {}</b></span>)",
                inkAttribute(subject), percentOf(bar.range.start), percentOf(bar.range.duration()),
                m_text.plain(subject.name), formatTime(bar.time));
        }
        return written;
    }

    static std::string_view inkAttribute(const doc::TimeChart::Subject& subject) {
        return needsLightInk(subject.color) ? R"( class="on-dark")" : "";
    }

    std::string subjects() const {
        std::string items;
        for (const doc::TimeChart::Subject& subject : m_chart.subjects) {
            const std::string address = m_text.addressOf(subject.link);
            items +=
                fmt::format("<li{}{}><b>{}</b> <small>{}</small></li>\n", inkAttribute(subject),
                            address.empty() ? "" : fmt::format(R"( data-link="{}")", address),
                            m_text.plain(subject.name), m_text.plain(subject.detail));
        }
        return items;
    }

    const doc::TimeChart& m_chart;
    const Text& m_text;
};

}  // namespace

std::string timeChartElement(const doc::TimeChart& chart, const Text& text) {
    return TimeChartWriter(chart, text).figure();
}

}  // namespace roofwalk::html
