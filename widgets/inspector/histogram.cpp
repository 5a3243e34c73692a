#include "widgets/inspector/histogram.h"

#include "analysis/base/format.h"
#include "model/qt_text.h"
#include "widgets/common/painting.h"
#include "widgets/theme/theme.h"

namespace roofwalk {

Histogram::Histogram(Document& document) : ItemCanvas("Call times"), m_document(document) {
    setFixedHeight(em(4.6));
}

void Histogram::setGroup(const GroupStats& stats) {
    constexpr int kBins = 32;
    const Profile& profile = m_document.profile();
    m_spread = *stats.spread;
    m_color = colorOf(profile.groups[stats.id].category, profile.groups[stats.id].kind);
    // One outlier would otherwise put every other call in the first bin.
    m_isLogarithmic = m_spread.min > Nanos{} && m_spread.max / 20 > m_spread.min;
    const auto position = [&](Nanos time) {
        return m_isLogarithmic ? std::log(toMicros(time)) : toMicros(time);
    };
    const double low = position(m_spread.min);
    const double span = position(m_spread.max) - low;

    m_bins.assign(kBins, {});
    m_tallest = 0;
    const CallId selected = m_document.selection().call;
    for (std::size_t row = 0; row < stats.callIds.size(); ++row) {
        const CallId id = stats.callIds[row];
        const Nanos time = stats.callTimes[row];
        const double along = span > 0 ? std::clamp((position(time) - low) / span, 0.0, 1.0) : 0.5;
        Bin& bin = m_bins[std::min(static_cast<int>(along * kBins), kBins - 1)];
        m_tallest = std::max(m_tallest, ++bin.calls);
        if (time > bin.longest) bin.slowest = id;
        bin.shortest = std::min(bin.shortest, time);
        bin.longest = std::max(bin.longest, time);
        bin.holdsSelection |= id == selected;
    }
    update();
}

QRectF Histogram::itemRect(int item) const {
    const double width = (this->width() - 12.0) / itemCount();
    return {6 + item * width, 2, width, height() - em(1.4) - 2.0};
}

QString Histogram::describe(int item) const {
    const Bin& bin = m_bins[item];
    if (bin.calls == 0) return "No calls";
    const std::string from = formatTime(bin.shortest);
    const std::string to = formatTime(bin.longest);
    return qt(counted(bin.calls, "call") + " of " + (from == to ? to : from + " to " + to));
}

void Histogram::paintItem(QPainter& painter, int item) const {
    const Bin& bin = m_bins[item];
    if (bin.calls == 0) return;
    paintHoverShade(painter, item);
    QRectF bar = itemRect(item).adjusted(0.75, 0, -0.75, 0);
    const double tall =
        bar.height() * static_cast<double>(bin.calls) / static_cast<double>(m_tallest);
    bar.setTop(bar.bottom() - std::max(2.0, tall));
    paintRounded(painter, bar, 1, bin.holdsSelection ? theme().text : m_color);
}

void Histogram::paintAround(QPainter& painter) const {
    if (m_bins.empty()) return;
    const QRectF labels(6, itemRect(0).bottom(), width() - 12.0, em(1.4));
    painter.fillRect(QRectF(labels.topLeft(), QSizeF(labels.width(), 1)), theme().border);
    painter.setFont(uiFont(0.92));
    paintText(painter, labels, qt(formatTime(m_spread.min)), theme().muted);
    paintText(painter, labels, qt(formatTime(m_spread.max)), theme().muted, Qt::AlignRight);
    if (m_isLogarithmic) paintText(painter, labels, "log scale", theme().muted, Qt::AlignHCenter);
}

void Histogram::activate(int item) {
    if (m_bins[item].calls > 0)
        m_document.select(selectionOfCall(m_document.profile(), m_bins[item].slowest));
}

}  // namespace roofwalk
