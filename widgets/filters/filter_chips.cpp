#include "widgets/filters/filter_chips.h"

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "model/qt_text.h"
#include "model/wording.h"
#include "widgets/commands/choose_range.h"

namespace roofwalk {
namespace {

struct FilterChip {
    QString text;
    Callback remove;
};

std::vector<FilterChip> chipsOfQuery(Document& document) {
    const Window& window = document.query().window;
    std::vector<FilterChip> chips;
    const auto allSteps = [&document] { document.setSteps({}); };
    if (window.steps) chips.push_back({stepsText(*window.steps), allSteps});
    if (window.warmOnly) chips.push_back({"Warm steps", allSteps});
    if (window.device) {
        chips.push_back(
            {QString("Device %1").arg(*window.device), [&document] { document.setDevice({}); }});
    }
    if (window.range) {
        chips.push_back({qt("Range of " + formatTime(window.range->duration()) + " from " +
                            momentText(document.profile(), window.range->start)),
                         [&document] { document.setRange({}); }});
    }
    for (const Filter& filter : document.query().filters) {
        if (filter.isSearch()) continue;
        const bool startsWithName = filterText(filter) == filterSubject(filter);
        chips.push_back({qt(startsWithName ? filterText(filter) : capitalised(filterText(filter))),
                         [&document, filter] { document.removeFilter(filter); }});
    }
    return chips;
}

QToolButton* chipButton(const FilterChip& chip, std::size_t mostCharacters) {
    QToolButton* button =
        textButton(qt(elide(chip.text.toStdString(), mostCharacters)), chip.remove, "chip");
    button->setObjectName("chip");
    button->setIcon(glyphIcon(Glyph::Close, &Theme::text));
    button->setLayoutDirection(Qt::RightToLeft);
    button->setToolTip(plainToolTip(chip.text + "\nA click removes this filter."));
    return button;
}

}  // namespace

FilterChips::FilterChips(Document& document) : m_document(document) {
    setObjectName("filter chips");
    setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Preferred);
    connect(&document, &Document::queryChanged, this, &FilterChips::showQuery);
}

void FilterChips::showQuery() {
    constexpr std::size_t kMostChips = 3;
    constexpr std::size_t kCharactersInAll = 54;
    clearLayout(m_row);
    if (!m_document.isOpen()) return;
    const std::vector<FilterChip> chips = chipsOfQuery(m_document);
    // The latest stay in sight.
    const std::size_t folded = chips.size() > kMostChips ? chips.size() - kMostChips + 1 : 0;
    if (folded > 0) {
        const auto fill = [older =
                               std::vector(chips.begin(), chips.begin() + folded)](QMenu* menu) {
            for (const FilterChip& chip : older)
                addMenuAction(menu, "Remove: " + withoutMnemonic(chip.text), chip.remove);
        };
        m_row->addWidget(menuButton(QString("%1 more").arg(folded), fill, "chip"));
    }
    for (const FilterChip& chip : std::span(chips).subspan(folded))
        m_row->addWidget(chipButton(chip, kCharactersInAll / std::min(chips.size(), kMostChips)));
}

}  // namespace roofwalk
