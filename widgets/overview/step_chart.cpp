#include "widgets/overview/step_chart.h"

#include "analysis/base/format.h"
#include "model/qt_text.h"
#include "widgets/commands/choose_range.h"
#include "widgets/common/painting.h"
#include "widgets/theme/theme.h"

namespace roofwalk {

StepChart::StepChart(Document& document) : ItemCanvas("Time by step"), m_document(document) {
    setFixedHeight(em(8));
}

void StepChart::setSteps(std::span<const StepStats> steps) {
    constexpr std::size_t kMostColumns = 64;
    const std::size_t perColumn = (steps.size() + kMostColumns - 1) / kMostColumns;
    m_columns.clear();
    m_tallest = {};
    for (std::size_t first = 0; first < steps.size(); first += perColumn) {
        const auto part = steps.subspan(first, std::min(perColumn, steps.size() - first));
        Column column{{part.front().number, part.back().number}, {}};
        for (const StepStats& step : part) {
            column.mean.duration += step.duration / std::ssize(part);
            column.mean.time += step.time / std::ssize(part);
            for (std::size_t row = 0; row < kCategories.size(); ++row) {
                column.mean.byCategory[row] += step.byCategory[row] / std::ssize(part);
            }
        }
        m_tallest = std::max(m_tallest, column.mean.time);
        m_columns.push_back(column);
    }
    update();
}

QRectF StepChart::plotArea() const {
    return QRectF(rect()).adjusted(em(4.4), em(0.6), -6, -em(1.4));
}

QRectF StepChart::itemRect(int item) const {
    const QRectF area = plotArea();
    const double width = std::min<double>(area.width() / itemCount(), em(6));
    return {area.left() + item * width, 0, width, static_cast<double>(height())};
}

QString StepChart::describe(int item) const {
    const auto& [steps, mean] = m_columns[item];
    return stepsText(steps) + (steps.first == steps.last ? "\n" : ", on average\n") +
           qt(formatTime(mean.time) + " of GPU time, launched in " + formatTime(mean.duration));
}

void StepChart::paintItem(QPainter& painter, int item) const {
    paintHoverShade(painter, item);
    const QRectF area = plotArea();
    const QRectF slot = itemRect(item);
    const Column& column = m_columns[item];
    const double margin = slot.width() * 0.16;
    // A category's time here is of all its kinds, so Other takes the colour of its largest.
    const std::vector<CategoryStats>& categories = m_document.unsearched().categories;
    double bottom = area.bottom();
    for (const Category category : kCategories) {
        const auto largest = std::ranges::find(categories, category, &CategoryStats::category);
        const double tall =
            area.height() * share(column.mean.byCategory[indexOf(category)], m_tallest);
        const QColor color =
            colorOf(category, largest == categories.end() ? Kind::None : largest->kind);
        painter.fillRect(
            QRectF(slot.left() + margin, bottom - tall, slot.width() - 2 * margin, tall), color);
        bottom -= tall;
    }

    painter.setFont(uiFont(0.92));
    const double labelWidth =
        textWidth(painter.font(), QString::number(m_columns.back().steps.last)) + em(0.8);
    if (item % static_cast<int>(std::ceil(labelWidth / std::max(slot.width(), 1.0))) != 0) return;
    const QRectF label(slot.center().x() - labelWidth / 2, area.bottom() + 2, labelWidth, em(1.2));
    paintText(painter, label, QString::number(column.steps.first), theme().muted, Qt::AlignHCenter);
}

void StepChart::paintAround(QPainter& painter) const {
    const QRectF area = plotArea();
    painter.setFont(uiFont(0.92));
    const auto label = [&](double y, const QString& text) {
        paintText(painter, {0, y - em(0.5), area.left() - 6, 1.0 * em(1)}, text, theme().muted,
                  Qt::AlignRight);
    };
    label(area.top(), qt(formatTime(m_tallest)));
    label(area.bottom() + em(0.6) + 2, "Step");
    painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), theme().border);
}

void StepChart::activate(int item) {
    const StepRange steps = m_columns[item].steps;
    m_document.setSteps(m_document.query().window.steps == steps ? std::nullopt
                                                                 : std::optional(steps));
}

}  // namespace roofwalk
