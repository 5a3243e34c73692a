#include "widgets/roofline/roofline_view.h"

#include <QBuffer>

#include "analysis/base/format.h"
#include "analysis/profile/profile_warnings.h"
#include "analysis/report/report.h"
#include "model/qt_text.h"
#include "widgets/commands/choose_gpu.h"
#include "widgets/commands/files.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/common/painting.h"
#include "widgets/roofline/arrows.h"
#include "widgets/roofline/roofline_chart.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {
namespace {

Nanos timeOfDots(std::span<const Dot> dots) {
    Nanos total{};
    for (const Dot& dot : dots) total += dot.time;
    return total;
}

}  // namespace

RooflineView::RooflineView(Document& document)
    : DocumentView(document),
      m_chart(new RooflineChart(document)),
      m_legend(new Legend([this] { showAgain(); })),
      m_computeButton(textButton("Compute", [this] { setMode(PlotMode::Compute); })),
      m_bandwidthButton(textButton("Bandwidth", [this] { setMode(PlotMode::Bandwidth); })),
      m_empty(new EmptyState(m_chart)) {
    fillWithSurface(this);
    setFocusProxy(m_chart);
    addChartActions();
    m_computeButton->setToolTip("FLOP/s against arithmetic intensity");
    m_bandwidthButton->setToolTip(
        "Bytes per second against bytes per call, also for ops with no FLOPs");

    QHBoxLayout* controls = rowLayout(nullptr, 2);
    controls->setContentsMargins(10, 6, 6, 2);
    for (QToolButton* button : {m_computeButton, m_bandwidthButton}) {
        button->setCheckable(true);
        controls->addWidget(button);
    }
    controls->addSpacing(8);
    controls->addWidget(m_legend, 1);
    QToolButton* fit = iconButton(Glyph::Fit, "Fit", [this] { m_chart->fit(); });
    fit->setToolTip("Fit (0). The wheel zooms, a drag selects, and Shift with a drag pans.");
    controls->addWidget(fit);
    controls->addWidget(menuButton("Save", [this](QMenu* menu) {
        addMenuAction(menu, "As shown, as PNG…", [this] { savePng(); });
        addMenuAction(menu, "The report's SVG…", [this] { saveSvg(); });
    }));

    QVBoxLayout* layout = columnLayout(this);
    layout->addLayout(controls);
    layout->addWidget(m_empty, 1);
    layout->addWidget(m_coverage);
    layout->addSpacing(6);
    addSelectionMenu(m_chart, document);
}

void RooflineView::addChartActions() {
    const auto zoom = [this](double factor) {
        return [this, factor] { m_chart->zoom(factor, m_chart->frame().pixels.center()); };
    };
    const auto pan = [this](double right, double down) {
        return [this, right, down] { m_chart->pan(QPointF(-right, -down) * em(4)); };
    };
    addCanvasAction(m_chart, "Zoom in", {Qt::Key_Plus, Qt::Key_Equal}, zoom(1.5));
    addCanvasAction(m_chart, "Zoom out", {Qt::Key_Minus}, zoom(1 / 1.5));
    addCanvasAction(m_chart, "Fit", {Qt::Key_0}, [this] { m_chart->fit(); });
    addCanvasAction(m_chart, "Pan left", {Qt::Key_A, Qt::Key_Left}, pan(-1, 0));
    addCanvasAction(m_chart, "Pan right", {Qt::Key_D, Qt::Key_Right}, pan(1, 0));
    addCanvasAction(m_chart, "Pan up", {Qt::Key_W, Qt::Key_Up}, pan(0, -1));
    addCanvasAction(m_chart, "Pan down", {Qt::Key_S, Qt::Key_Down}, pan(0, 1));
    addCanvasAction(m_chart, "Switch between compute and bandwidth", {Qt::Key_B}, [this] {
        setMode(m_mode == PlotMode::Compute ? PlotMode::Bandwidth : PlotMode::Compute);
    });
    addCanvasAction(m_chart, "Save as PNG…", {}, [this] { savePng(); });
    addCanvasAction(m_chart, "Save the report's SVG…", {}, [this] { saveSvg(); });
}

void RooflineView::showProfile() {
    const Roofline& roofline = *document().snapshot().roofline;
    const bool onlyTraffic = roofline.dots.empty() && !roofline.bandwidthDots.empty();
    m_mode = onlyTraffic ? PlotMode::Bandwidth : PlotMode::Compute;
    m_legend->showAll();
    m_chart->fit();
}

void RooflineView::showSnapshot() {
    const Snapshot& snapshot = document().snapshot();
    std::vector<CategoryKey> categories;
    for (const Dot& dot : dotsOf(*snapshot.roofline, m_mode)) {
        const OpGroup& group = document().profile().groups[dot.group];
        const CategoryKey key{group.category, group.kind};
        if (std::ranges::find(categories, key) == categories.end()) categories.push_back(key);
    }
    m_legend->setCategories(std::move(categories));
    m_computeButton->setChecked(m_mode == PlotMode::Compute);
    m_bandwidthButton->setChecked(m_mode == PlotMode::Bandwidth);
    m_chart->setPlot(
        withArrows(plotOf(snapshot, m_mode, m_legend->hidden()), document().baseline()));
    m_empty->setReason(whyNoDots());
    showCoverage();
}

void RooflineView::showSelection() {
    m_chart->showSelection();
}

void RooflineView::setMode(PlotMode mode) {
    m_mode = mode;
    showAgain();
}

std::optional<EmptyReason> RooflineView::whyNoDots() {
    const Roofline& roofline = *document().snapshot().roofline;
    if (!dotsOf(roofline, m_mode).empty()) return std::nullopt;
    if (document().unsearched().groups.empty()) return whyNoOps(document());
    if (auto reason = whyUnsupported(document(), {Capability::GpuWork})) return reason;
    if (!roofline.bandwidthDots.empty()) {
        return EmptyReason{"These ops have no FLOPs to plot", "They only move memory.",
                           "Show bandwidth", [this] { setMode(PlotMode::Bandwidth); }};
    }
    return EmptyReason{"No op has a known cost",
                       qt(coverageText(roofline)) + " A cost needs the op and its shapes. " +
                           qt(document().profile().howToGet(Capability::Shapes).plain())};
}

std::string RooflineView::coverage() const {
    const Roofline& roofline = *document().snapshot().roofline;
    Nanos hidden{};
    for (const Dot& dot : dotsOf(roofline, m_mode)) {
        const OpGroup& group = document().profile().groups[dot.group];
        if (m_legend->hidden().contains({group.category, group.kind})) hidden += dot.time;
    }
    std::string text = coverageText(roofline);
    if (hidden > Nanos{})
        text += " The legend hides " + formatPercent(share(hidden, roofline.total)) + ".";
    return text;
}

std::string RooflineView::noFlopsText() const {
    const Roofline& roofline = *document().snapshot().roofline;
    const Nanos noFlops = timeOfDots(roofline.bandwidthDots) - timeOfDots(roofline.dots);
    if (m_mode != PlotMode::Compute || noFlops <= Nanos{}) return {};
    return "The covered part includes " + formatPercent(share(noFlops, roofline.total)) +
           " with no FLOPs to plot.";
}

void RooflineView::showCoverage() {
    const Roofline& roofline = *document().snapshot().roofline;
    if (dotsOf(roofline, m_mode).empty()) return m_coverage->setContent({});
    RichText line;
    if (!document().unsearched().gpu) {
        line += m_coverage->link(rich::text("The GPU is unknown: give its peaks to see roofs."),
                                 [this] { askForPeaks(this, document()); }) +
                rich::text(" ");
    }
    if (warningOfKind(document().profile(), "graph-replay")) {
        line += m_coverage->link(rich::text("Attach a capture or a twin to see inside replays."),
                                 [this] { askForCapture(this, document()); }) +
                rich::text(" ");
    }
    if (!m_chart->plot().arrows.empty()) {
        const Comparison& comparison = *document().baseline().comparison();
        line += rich::text("Arrows run from " + comparison.before.name() + " to " +
                           comparison.after.name() + ". ") +
                m_coverage->link(rich::text("Stop comparing."),
                                 [this] { document().baseline().clear(); }) +
                rich::text(" ");
    }
    line += rich::muted(coverage() + " ");
    if (const std::string noFlops = noFlopsText(); !noFlops.empty()) {
        line += rich::muted(noFlops + " ") + m_coverage->link(rich::text("Show bandwidth"), [this] {
            setMode(PlotMode::Bandwidth);
        });
    }
    m_coverage->setContent(line);
}

// The chart with all that a reader needs who has not seen the window.
QImage RooflineView::picture() const {
    const double sharpness = std::max(devicePixelRatioF(), 2.0);  // enough for a slide
    const int margin = em(0.9);
    const QString words = qt(coverage() + " " + noFlopsText());
    const QRect title(margin, margin, width() - 2 * margin, em(1.8));
    const QPoint legend(margin - 5, title.bottom());
    const QPoint chart(0, legend.y() + m_legend->height());
    const QRect note = fontMetrics().boundingRect(
        {margin, chart.y() + m_chart->height(), title.width(), 0}, Qt::TextWordWrap, words);

    QImage image(QSize(width(), note.bottom() + margin) * sharpness, QImage::Format_RGB32);
    image.setDevicePixelRatio(sharpness);
    image.fill(theme().surface);
    QPainter painter(&image);

    painter.setFont(font());
    painter.setPen(theme().muted);
    painter.drawText(note, Qt::TextWordWrap, words);
    painter.setFont(uiFont(1, QFont::DemiBold));
    paintText(painter, title, qt(runTitle(document().unsearched())), theme().text);
    m_legend->render(&painter, legend, {}, QWidget::DrawChildren);
    painter.translate(chart);
    m_chart->paintOnto(painter);
    painter.end();
    return image;
}

void RooflineView::savePng() {
    QBuffer png;
    picture().save(&png, "PNG");
    saveFileAs(this, document(), "roofline.png", png.data().toStdString());
}

void RooflineView::saveSvg() {
    saveFileAs(this, document(), "roofline.svg",
               rooflineSvg(document().unsearched(), std::nullopt));
}

}  // namespace roofwalk
