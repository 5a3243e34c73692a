#include "widgets/findings/fix_list.h"

#include <QKeyEvent>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/findings/predictions.h"
#include "analysis/schedule/whatif/prediction_text.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/common/painting.h"
#include "widgets/summaries/finding_text.h"

namespace roofwalk {

namespace {

// Both in line heights.
constexpr double kFixFigureWidth = 5.2;
constexpr double kFixBarWidth = 6;
constexpr int kFixInset = 6;  // pixels

}  // namespace

FixList::FixList(Document& document) : RowList("Fixes", em(2) + 14), m_document(document) {
    setFocusPolicy(Qt::StrongFocus);
    QLabel* saves = mutedLabel("Saves");
    saves->setFixedWidth(em(kFixFigureWidth));
    saves->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    saves->setToolTip("What the fix takes off the step. A full bar is the whole step.");
    m_stepAfterTitle->setToolTip("Predicted by replaying the step with this fix alone");
    QHBoxLayout* titles = rowLayout(m_heading);
    titles->setContentsMargins(kFixInset, 0, kFixInset + em(kFixBarWidth), 4);
    titles->addWidget(mutedLabel("Fix"), 1);
    titles->addWidget(m_stepAfterTitle);
    titles->addWidget(saves);
}

FixList::Line FixList::lineOf(const Breakdown& run, const Finding& finding) {
    const std::string gain = gainText(run, finding);
    const std::string stepAfter = stepAfterText(run, finding);
    Line line{.subject = qt(finding.subject),
              .title = qt(finding.title.plain()),
              .explanation = qt(stepAfter.empty() ? gain : stepAfter),
              .color = theme().muted};
    if (finding.prediction) line.fix = fixOf(finding);
    if (finding.onlyInforms) {
        line.saves = "for information";
    } else if (finding.hiddenBy) {
        line.saves = qt(gain);
        line.color = gainColor(finding);
    } else if (finding.prediction) {
        const Nanos step = *run.stepModel.step;
        const Nanos saved = std::max(step - finding.prediction->step.likely, Nanos{});
        line.stepAfter = qt(formatTime(finding.prediction->step.likely));
        line.saves = qt(formatTime(saved));
        line.share = share(saved, step);
        line.color = gainColor(finding);
    } else if (finding.stepSaving) {
        line.saves = qt(savingText({finding.stepSaving->low, finding.stepSaving->high}));
        line.share =
            shareOf(run, finding) * share(finding.stepSaving->middle(), timePerStep(run, finding));
    } else {
        line.saves = qt((finding.coversNoTime ? "" : "covers ") + findingShareText(run, finding));
    }
    return line;
}

void FixList::showFindings(std::vector<FixRow> rows) {
    const Breakdown& run = m_document.unsearched();
    m_lines.clear();
    for (const FixRow& row : rows) {
        m_lines.push_back(lineOf(run, m_document.findings().ranked[row.finding]));
        m_lines.back().note = textOfNotes(m_document.notes().onFinding(row.finding));
    }
    m_hasTicks =
        std::ranges::any_of(m_lines, [](const Line& line) { return line.fix.has_value(); });
    m_stepAfterTitle->setText(m_hasTicks ? qt(capitalised(stepNoun(run.stepModel)) + " after")
                                         : "");
    m_heading->setVisible(!rows.empty());
    setRows(std::move(rows));
}

void FixList::setCurrent(std::size_t finding) {
    const auto row = std::ranges::find(rows(), finding, &FixRow::finding);
    if (row == rows().end()) return;
    setFocusedItem(static_cast<int>(row - rows().begin()));
    update();
    for (QWidget* outer = parentWidget(); outer; outer = outer->parentWidget()) {
        if (auto* area = qobject_cast<QScrollArea*>(outer)) {
            const QPoint middle = itemRect(focusedItem()).center().toPoint();
            area->ensureVisible(0, mapTo(area->widget(), middle).y(), 0, em(3));
        }
    }
}

std::optional<std::size_t> FixList::current() const {
    if (focusedItem() >= itemCount()) return std::nullopt;
    return rows()[focusedItem()].finding;
}

QString FixList::describe(int item) const {
    const Line& line = m_lines[item];
    return (QString::number(rows()[item].finding + 1) + ". " + line.title + "\n" + line.explanation)
               .trimmed() +
           qt(withNote({}, line.note));
}

QRectF FixList::tickRect(int item) const {
    const QRectF row = itemRect(item);
    return {rows()[item].isPart ? em(1.8) + 0.0 : 0, row.top(), em(1.8) + 0.0, em(1) + 12.0};
}

void FixList::paintItem(QPainter& painter, int item) const {
    const Line& line = m_lines[item];
    const bool isSelected = m_document.selection().finding == rows()[item].finding;
    if (isSelected || isHovered(item) || item == focusedItem())
        paintRounded(painter, itemRect(item), 4, isSelected ? theme().selected : theme().hover);
    if (rows()[item].isPart) paintBranch(painter, item);
    const QRectF tick = tickRect(item);
    if (line.fix) paintTick(painter, tick, m_document.scenario().has(*line.fix), isHovered(item));

    // From the right, so that the name has all that the figures leave.
    QRectF rest = itemRect(item).adjusted(m_hasTicks ? tick.right() : tick.left() + kFixInset, 0,
                                          -kFixInset, 0);
    rest.setHeight(tick.height());
    paintText(painter, rest.adjusted(em(1.5), 0, 0, 0).translated(0, em(1) + 2), line.title,
              theme().muted);
    const auto paintFigure = [&](const QString& text, const QColor& color) {
        const double used = paintText(painter, rest, text, color, Qt::AlignRight);
        rest.setRight(rest.right() - std::max<double>(used + em(0.6), em(kFixFigureWidth)));
    };
    if (line.share) {
        const double left = rest.right() - em(kFixBarWidth) + em(0.6);
        paintBar(painter, {left, rest.center().y() - 3, rest.right() - left, 6}, *line.share,
                 line.color);
        rest.setRight(rest.right() - em(kFixBarWidth));
    }
    paintFigure(line.saves, line.color);
    if (!line.stepAfter.isEmpty()) paintFigure(line.stepAfter, theme().text);

    paintText(painter, rest, QString::number(rows()[item].finding + 1), theme().muted);
    rest.setLeft(rest.left() + em(1.5));
    if (!line.note.empty()) rest = paintNoteMark(painter, rest);
    paintText(painter, rest, line.subject, theme().text);
}

// The line from a whole to one of its parts.
void FixList::paintBranch(QPainter& painter, int item) const {
    const QRectF tick = tickRect(item);
    const bool isLast = item + 1 == itemCount() || !rows()[item + 1].isPart;
    const double x = em(0.9), middle = std::floor(tick.center().y());
    painter.fillRect(
        QRectF(x, tick.top(), 1, (isLast ? middle : itemRect(item).bottom()) - tick.top()),
        theme().faint);
    painter.fillRect(QRectF(x, middle, tick.left() - x, 1), theme().faint);
}

void FixList::activate(int item) {
    m_document.selectFinding(rows()[item].finding);
}

void FixList::mousePressEvent(QMouseEvent* event) {
    const int item = itemAt(event->position());
    // The context menu is about the selection, which should be what was clicked.
    if (item >= 0 && event->button() == Qt::RightButton) return activate(item);
    const bool ticks = item >= 0 && event->button() == Qt::LeftButton && m_lines[item].fix &&
                       tickRect(item).contains(event->position());
    if (!ticks) return RowList::mousePressEvent(event);
    m_document.scenario().toggle(*m_lines[item].fix);
}

void FixList::keyPressEvent(QKeyEvent* event) {
    const int item = focusedItem();
    if (event->key() == Qt::Key_Space && item < itemCount() && m_lines[item].fix)
        return m_document.scenario().toggle(*m_lines[item].fix);
    RowList::keyPressEvent(event);
    if (focusedItem() != item) activate(focusedItem());
}

}  // namespace roofwalk
