#include "widgets/scenario/scenario_chips.h"

#include "analysis/schedule/whatif/prediction_text.h"
#include "model/qt_text.h"
#include "widgets/common/painting.h"
#include "widgets/theme/icons.h"

namespace roofwalk {
namespace {

constexpr int kChipInset = 9;  // pixels, as is the next
constexpr int kChipGap = 5;

// Two findings can have one subject, so each has its number.
QString chipText(const Supposition& item, const Findings& findings) {
    const auto finding = std::ranges::find(findings.ranked, item.work.finding, &Finding::id);
    if (finding == findings.ranked.end()) return qt(item.label());
    return QString::number(finding - findings.ranked.begin() + 1) + ". " + qt(item.label());
}

}  // namespace

ScenarioChips::ScenarioChips(Scenario& scenario)
    : ItemCanvas("Suppositions"), m_scenario(scenario) {}

void ScenarioChips::showItems(const Findings& findings) {
    const Forecast* forecast = m_scenario.forecast();
    m_chips.clear();
    for (const Supposition& item : m_scenario.items()) {
        Chip& chip =
            m_chips.emplace_back(Chip{.supposition = item, .text = chipText(item, findings)});
        const Forecast::Alone* alone = forecast ? forecast->find(item) : nullptr;
        if (!alone || !forecast->together) continue;
        if (const std::optional<Prediction>& after = alone->prediction) {
            chip.note = qt("By itself: " + estimateText(after->step) + ", limited by " +
                           std::string(stepLimitName(after->limitedBy)) + ".");
        } else {
            chip.isLeftOut = true;
            chip.text += " (no prediction here)";
            chip.note =
                "It is left out until the run, its range and its peaks give it a prediction.";
        }
    }
    placeChips();
    update();
}

QString ScenarioChips::describe(int item) const {
    const Chip& chip = m_chips[item];
    return chip.text + "\n" + (chip.note + " A click drops it.").trimmed();
}

void ScenarioChips::paintItem(QPainter& painter, int item) const {
    const Chip& chip = m_chips[item];
    paintRounded(painter, chip.box, chip.box.height() / 2,
                 chip.isLeftOut ? theme().hover : theme().selected,
                 isHovered(item) ? theme().accent : QColor(Qt::transparent));
    const QRect cross =
        QRectF(chip.box.right() - em(1) - 5, chip.box.center().y() - em(1) / 2.0, em(1), em(1))
            .toRect();
    paintText(painter, chip.box.adjusted(kChipInset, 0, -em(1) - 5, 0), chip.text,
              chip.isLeftOut ? theme().muted : theme().text, Qt::AlignLeft, Qt::ElideMiddle);
    glyphIcon(Glyph::Close).paint(&painter, cross);
}

void ScenarioChips::activate(int item) {
    m_scenario.set(m_chips[item].supposition, false);
}

void ScenarioChips::placeChips() {
    const int tall = em(1) + 6;
    QPointF next;
    for (Chip& chip : m_chips) {
        const double wide =
            std::min<double>(std::ceil(textWidth(uiFont(), chip.text)) + 2 * kChipInset + em(1),
                             std::min(width(), em(30)));
        if (next.x() > 0 && next.x() + wide > width()) next = {0, next.y() + tall + kChipGap};
        chip.box = {next, QSizeF(wide, tall)};
        next.rx() += wide + kChipGap;
    }
    setFixedHeight(qRound(next.y()) + tall);
}

}  // namespace roofwalk
