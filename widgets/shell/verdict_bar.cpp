#include "widgets/shell/verdict_bar.h"

#include "analysis/base/format.h"
#include "model/qt_text.h"
#include "widgets/common/painting.h"
#include "widgets/summaries/span_parts.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {

// One bar in parts, with a key beneath. The key's entries are what can be clicked, since a part
// may be a pixel wide. There is room in it only for the largest parts.
class SpanBar : public ItemCanvas {
public:
    SpanBar() : ItemCanvas("Split of the span") {}

    void setParts(std::vector<BarList::Row> parts, QString whole) {
        m_parts = std::move(parts);
        m_whole = std::move(whole);
        chooseKey();
        setFixedSize(std::max(em(22), qRound(itemRect(itemCount() - 1).right())), em(2.3));
        setVisible(!m_parts.empty());
        update();
    }

    int itemCount() const override { return static_cast<int>(m_key.size()); }

    QRectF itemRect(int item) const override {
        QRectF box(0, em(0.9), 0, em(1.4));
        for (int part = 0; part <= item; ++part) {
            box = {box.topRight(),
                   QSizeF(textWidth(uiFont(0.92), keyText(part)) + em(1) + 11, box.height())};
        }
        return box;
    }

    QString describe(int item) const override {
        return keyText(item) + " of the " + m_whole + ", " + m_key[item].value + "\n" +
               m_key[item].note;
    }

private:
    void chooseKey() {
        constexpr std::ptrdiff_t kMostInKey = 3;
        constexpr double kLeastInKey = 0.005;
        m_key.clear();
        for (const BarList::Row& part : m_parts) {
            const auto larger = std::ranges::count_if(
                m_parts, [&](const BarList::Row& other) { return other.share > part.share; });
            if (larger < kMostInKey && part.share >= kLeastInKey) m_key.push_back(part);
        }
    }

    QString keyText(int item) const {
        return m_key[item].label + " " + qt(formatPercent(m_key[item].share));
    }

    void paintItem(QPainter& painter, int item) const override {
        paintHoverShade(painter, item);
        painter.setFont(uiFont(0.92));
        paintText(painter,
                  paintSwatch(painter, itemRect(item).adjusted(5, 0, 0, 0), m_key[item].color),
                  keyText(item), theme().muted);
    }

    void paintAround(QPainter& painter) const override {
        constexpr double kGap = 2;
        constexpr double kThinnest = 2;
        const double room =
            width() - 10 - (kGap + kThinnest) * static_cast<double>(m_parts.size()) + kGap;
        double left = 5;
        for (const BarList::Row& part : m_parts) {
            const double wide = kThinnest + room * part.share;
            paintRounded(painter, {left, 2, wide, 1.0 * em(0.6)}, 2, part.color);
            left += wide + kGap;
        }
    }

    void activate(int item) override { Callback{m_key[item].run}(); }

    std::vector<BarList::Row> m_parts;
    std::vector<BarList::Row> m_key;
    QString m_whole;
};

VerdictBar::VerdictBar(Document& document) : DocumentView(document), m_span(new SpanBar) {
    setLook(this, "header");
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    QHBoxLayout* layout = rowLayout(this, em(1.5));
    layout->setContentsMargins(12, 9, 8, 8);
    layout->addWidget(m_sentence, 1, Qt::AlignVCenter);
    layout->addWidget(m_span);
    layout->addStrut(em(2.3));
}

void VerdictBar::showSnapshot() {
    m_span->setParts(spanParts(document()), qt(wholeNoun(document().unsearched())));
    showHeadline();
}

void VerdictBar::resizeEvent(QResizeEvent*) {
    if (catchUp()) showHeadline();
}

// The bar is made for two lines. The outlook has the second, and the first gets smaller to fit.
void VerdictBar::showHeadline() {
    Document& run = document();
    const Headline& headline = run.findings().headline;
    const bool hasOutlook = !headline.outlook.empty();
    const double needed = textWidth(uiFont(1.2, QFont::DemiBold), qt(headline.verdict + " ")) +
                          textWidth(uiFont(1.2), qt(headline.rest));
    const bool fits = needed < width() - m_span->width() - em(3.5);

    RichText rest = rich::text(joinProse({headline.rest, fits ? "" : headline.outlook}, " "));
    RichText link;
    if (const std::vector<std::size_t> open = run.findings().openRows(); !open.empty()) {
        link = rich::text(" ") +
               m_sentence->link(rich::unbroken(rich::text("Show me")), [&run, top = open.front()] {
                   run.showView("findings", selectionOfFinding(run.profile(), run.findings(), top));
               });
    }
    if (!hasOutlook) rest += std::exchange(link, {});
    for (RichText::Run& part : rest.runs) part.isLarge = fits || !hasOutlook;
    const RichText verdict =
        rich::large(rich::text(headline.verdict.empty() ? "" : headline.verdict + " "));
    m_sentence->setContent(verdict + rest +
                           rich::text(hasOutlook && fits ? "\n" + headline.outlook : "") + link);
}

}  // namespace roofwalk
