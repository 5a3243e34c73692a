#include "widgets/overview/step_chart.h"

#include <map>
#include <set>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/report/pages/step_notes.h"
#include "model/qt_text.h"
#include "widgets/commands/choose_range.h"
#include "widgets/common/painting.h"
#include "widgets/summaries/span_parts.h"
#include "widgets/theme/theme.h"
#include "widgets/theme/time_colors.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostStepColumns = 48;
// A cold step can take a hundred times as long as the rest, and must not flatten them. The axis
// ends at this many times the longest step that counts.
constexpr int kAxisHeadroom = 2;
constexpr double kLeastInLegend = 0.01;  // of a column

// "decode, slow"; for several steps, "3 warm; 1 slow".
std::string stepStatesText(std::span<const StepStats* const> steps) {
    std::map<std::string, std::int64_t> counts;
    for (const StepStats* step : steps) {
        const std::string kind =
            step->batch ? std::string(batchKindKey(step->batch->kind)) + ", " : "";
        ++counts[kind + stepStateText(*step->timing)];
    }
    if (steps.size() == 1) return counts.begin()->first;
    std::vector<std::string> texts;
    for (const auto& [state, count] : counts) texts.push_back(formatCount(count) + " " + state);
    return join(texts, "; ");
}

}  // namespace

StepChart::StepChart(Document& document) : ItemCanvas("Time by step"), m_document(document) {
    setFixedHeight(em(8.5));
}

StepChart::Oddity StepChart::oddityOf(const StepTiming& step) {
    if (step.state == StepState::Cold) return Oddity::Cold;
    if (step.isSlow) return Oddity::Slow;
    return step.isJudged ? Oddity::None : Oddity::LeftOut;
}

// They differ in shape, so that no colour is needed to tell them apart.
std::pair<QString, QColor> StepChart::markOf(Oddity oddity) {
    if (oddity == Oddity::Cold) return {"◆", theme().accent};
    if (oddity == Oddity::Slow) return {"▲", theme().bad};
    return {oddity == Oddity::LeftOut ? "○" : "", theme().muted};
}

StepChart::Column StepChart::columnOf(std::span<const StepStats* const> steps) const {
    Column column{.steps = {steps.front()->number, steps.back()->number},
                  .states = stepStatesText(steps)};
    TimeSplit sum;
    for (const StepStats* step : steps) {
        sum += step->timing->split;
        column.oddity = std::max(column.oddity, oddityOf(*step->timing));
    }
    column.time = sum.whole / std::ssize(steps);
    column.parts =
        partsOf(sum, std::ssize(steps), m_document.unsearched().supports(Capability::Launches));
    return column;
}

void StepChart::showSteps() {
    std::vector<const StepStats*> steps;
    Nanos longestJudged{};
    for (const StepStats& step : m_document.unsearched().steps) {
        if (!step.timing) continue;
        steps.push_back(&step);
        if (step.timing->isJudged)
            longestJudged = std::max(longestJudged, step.timing->window.duration());
    }
    const std::size_t perColumn = (steps.size() + kMostStepColumns - 1) / kMostStepColumns;
    m_columns.clear();
    m_axisTop = {};
    for (std::size_t first = 0; first < steps.size(); first += perColumn) {
        const std::size_t count = std::min(perColumn, steps.size() - first);
        m_columns.push_back(columnOf(std::span(steps).subspan(first, count)));
        m_axisTop = std::max(m_axisTop, m_columns.back().time);
    }
    if (longestJudged > Nanos{}) m_axisTop = std::min(m_axisTop, kAxisHeadroom * longestJudged);
    update();
}

RichText StepChart::legend() const {
    std::map<std::pair<TimePart::Id, std::optional<IdleCause>>, TimePart> parts;
    std::set<Oddity> oddities;
    bool isAnyBroken = false;
    for (const Column& column : m_columns) {
        for (const TimePart& part : column.parts) {
            if (part.share >= kLeastInLegend) parts[{part.id, part.cause}] = part;
        }
        oddities.insert(column.oddity);
        isAnyBroken = isAnyBroken || column.time > m_axisTop;
    }
    RichText text;
    const auto add = [&](const RichText& sign, const std::string& name) {
        text += rich::unbroken(sign + rich::muted(name + "  ")) + rich::text(" ");
    };
    for (const auto& [order, part] : parts) add(rich::swatch(colorOf(part)), partLabel(part));
    for (const auto& [oddity, name] :
         {std::pair{Oddity::Cold, "Cold"}, std::pair{Oddity::Slow, "Slow"},
          std::pair{Oddity::LeftOut, "First or cut off"}}) {
        if (!oddities.contains(oddity)) continue;
        const auto [mark, color] = markOf(oddity);
        add(rich::colored(rich::text(mark.toStdString() + " "), color), name);
    }
    if (isAnyBroken) add({}, "A broken bar is off the scale");
    return text;
}

QRectF StepChart::plotArea() const {
    return QRectF(rect()).adjusted(em(4.4), em(1.1), -6, -em(1.4));
}

QRectF StepChart::itemRect(int item) const {
    const QRectF area = plotArea();
    const double width = std::min<double>(area.width() / itemCount(), em(6));
    return {area.left() + item * width, 0, width, static_cast<double>(height())};
}

QString StepChart::describe(int item) const {
    const Column& column = m_columns[item];
    const bool isMean = column.steps.first != column.steps.last;
    QStringList lines{stepsText(column.steps) +
                      qt(": " + formatTime(column.time) + (isMean ? " on average" : "") + " (" +
                         column.states + ")")};
    for (const TimePart& part : column.parts) {
        lines << qt(partLabel(part) + " " + formatTime(part.time) + ", " +
                    formatPercent(part.share));
    }
    return lines.join('\n');
}

void StepChart::paintItem(QPainter& painter, int item) const {
    paintHoverShade(painter, item);
    const QRectF area = plotArea();
    const QRectF slot = itemRect(item);
    const Column& column = m_columns[item];
    const double margin = slot.width() * 0.16;
    const double tall = area.height() * std::min(share(column.time, m_axisTop), 1.0);
    const QRectF bar(slot.left() + margin, area.bottom() - tall, slot.width() - 2 * margin, tall);
    paintColumn(painter, column, bar);

    painter.setFont(uiFont(0.92));
    const auto [mark, color] = markOf(column.oddity);
    paintText(painter, QRectF(slot.center().x() - em(1), bar.top() - em(1.1), em(2), em(1)), mark,
              color, Qt::AlignHCenter);
    const double labelWidth =
        textWidth(painter.font(), QString::number(m_columns.back().steps.last)) + em(0.8);
    if (item % static_cast<int>(std::ceil(labelWidth / std::max(slot.width(), 1.0))) != 0) return;
    const QRectF label(slot.center().x() - labelWidth / 2, area.bottom() + 2, labelWidth, em(1.2));
    paintText(painter, label, QString::number(column.steps.first), theme().muted, Qt::AlignHCenter);
}

// A column that is off the scale keeps its proportions, and is broken by a slash.
void StepChart::paintColumn(QPainter& painter, const Column& column, const QRectF& bar) const {
    double bottom = bar.bottom();
    for (const TimePart& part : column.parts) {
        const double tall = bar.height() * part.share;
        painter.fillRect(QRectF(bar.left(), bottom - tall, bar.width(), tall), colorOf(part));
        bottom -= tall;
    }
    if (column.time <= m_axisTop) return;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme().surface, 3));
    painter.drawLine(bar.topLeft() + QPointF(0, em(1)), bar.topRight() + QPointF(0, em(0.6)));
    painter.restore();
}

void StepChart::paintAround(QPainter& painter) const {
    const QRectF area = plotArea();
    painter.setFont(uiFont(0.92));
    const auto label = [&](double y, const QString& text) {
        paintText(painter, {0, y - em(0.5), area.left() - 6, 1.0 * em(1)}, text, theme().muted,
                  Qt::AlignRight);
    };
    label(area.top(), qt(formatTime(m_axisTop)));
    label(area.bottom() + em(0.6) + 2, "Step");
    painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), theme().border);
}

void StepChart::activate(int item) {
    const StepRange steps = m_columns[item].steps;
    m_document.setSteps(m_document.query().window.steps == steps ? std::nullopt
                                                                 : std::optional(steps));
}

}  // namespace roofwalk
