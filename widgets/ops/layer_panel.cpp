#include "widgets/ops/layer_panel.h"

#include "analysis/base/first_of.h"
#include "analysis/base/format.h"
#include "analysis/base/unicode.h"
#include "model/qt_text.h"
#include "widgets/commands/selection_menu.h"
#include "widgets/common/painting.h"

namespace roofwalk {
namespace {

constexpr double kLayerChartInset = 8;  // pixels

// Less than this over the median, a layer is not marked as the odd one out.
constexpr double kOddLayer = 1.05;

QString repeatedModuleTitle(const RepeatedModule& module) {
    return withoutMnemonic(
        qt(elide(module.name, 28) + " × " + formatCount(std::ssize(module.layers))));
}

// The module's class or instance that is selected, or nothing.
std::string_view selectedPlace(const Selection& selection) {
    const bool isPlace = selection.subject && selection.subject->kind == FilterKind::Inside;
    return isPlace ? std::string_view(selection.subject->text) : std::string_view();
}

}  // namespace

LayerChart::LayerChart(Document& document) : ItemCanvas("Layers"), m_document(document) {
    setFixedHeight(em(4.4));
    selectOnRightClick();
}

void LayerChart::setModule(const RepeatedModule& module, std::optional<std::size_t> selected) {
    m_module = module;
    m_selected = selected;
    update();
}

QRectF LayerChart::itemRect(int item) const {
    const double each = (width() - 2 * kLayerChartInset) / itemCount();
    return {kLayerChartInset + item * each, 2, each, height() - em(1.2) - 2.0};
}

QString LayerChart::describe(int item) const {
    return qt(layerText(m_module, item));
}

double LayerChart::levelOf(Nanos time) const {
    const QRectF room = itemRect(0);
    return room.bottom() - room.height() * share(time, m_module.layers[m_module.slowest].weight);
}

void LayerChart::paintItem(QPainter& painter, int item) const {
    const Nanos time = m_module.layers[item].weight;
    paintHoverShade(painter, item);
    const double gap = std::min(1.0, itemRect(item).width() / 8);
    QRectF bar = itemRect(item).adjusted(gap, 0, -gap, 0);
    bar.setTop(std::min(levelOf(time), bar.bottom() - 1));
    const bool isOdd = time > scaled(m_module.median, kOddLayer) &&
                       static_cast<std::size_t>(item) == m_module.slowest;
    QColor color = isOdd ? theme().warning : theme().faint;
    if (m_selected == static_cast<std::size_t>(item)) color = theme().text;
    painter.fillRect(bar, color);
}

void LayerChart::paintAround(QPainter& painter) const {
    if (m_module.layers.empty()) return;
    const QRectF labels(kLayerChartInset, itemRect(0).bottom(), width() - 2 * kLayerChartInset,
                        em(1.2));
    painter.setPen(QPen(theme().text, 1, Qt::DashLine));
    const double median = std::round(levelOf(m_module.median));
    painter.drawLine(QLineF(labels.left(), median, labels.right(), median));
    const auto numberOf = [this](const Layer& layer) {
        return qt(layer.name.substr(std::min(m_module.name.size() + 1, layer.name.size())));
    };
    painter.setFont(uiFont(0.92));
    paintText(painter, labels, numberOf(m_module.layers.front()), theme().muted);
    paintText(painter, labels, numberOf(m_module.layers.back()), theme().muted, Qt::AlignRight);
    paintText(painter, labels, qt("median " + formatTime(m_module.median)), theme().muted,
              Qt::AlignHCenter);
}

void LayerChart::activate(int item) {
    m_document.select(
        selectionOfFilter(m_document.profile(), {FilterKind::Inside, m_module.layers[item].name}));
}

LayerPanel::LayerPanel(Document& document)
    : m_document(document),
      m_choice(menuButton("Repeated module", [this](QMenu* menu) { fillModuleMenu(menu); })),
      m_chart(new LayerChart(document)) {
    setObjectName("layer panel");
    QVBoxLayout* layout = columnLayout(this, 4);
    QHBoxLayout* strip = addHeaderStrip(layout);
    strip->addWidget(mutedLabel("Layers"));
    strip->addWidget(m_choice);
    strip->addStretch();
    layout->addWidget(m_chart);
    m_note->setWordWrap(true);
    m_note->setAlignment(Qt::AlignTop);
    m_note->setContentsMargins(8, 0, 8, 0);
    m_note->setMinimumWidth(1);
    m_note->setFixedHeight(em(3) + 6);  // so that a selection moves nothing
    layout->addWidget(m_note);
    addSelectionMenu(m_chart, document);
    connect(&document, &Document::profileChanged, this, [this] { m_chosen.clear(); });
}

void LayerPanel::showSelection() {
    const std::vector<RepeatedModule>& modules = *m_document.snapshot().modules;
    const std::string_view selected = moduleClass(selectedPlace(m_document.selection()));
    if (std::ranges::find(modules, selected, &RepeatedModule::name) != modules.end())
        m_chosen = selected;
    showModule();
}

void LayerPanel::fillModuleMenu(QMenu* menu) {
    constexpr std::size_t kMostModuleChoices = 24;
    if (!m_document.isOpen()) return;
    for (const RepeatedModule& module :
         firstOf(*m_document.snapshot().modules, kMostModuleChoices)) {
        const QString title = repeatedModuleTitle(module);
        addMenuChoice(menu, title, title == m_choice->text(), [this, name = module.name] {
            m_chosen = name;
            if (m_document.isOpen()) showModule();
        });
    }
}

void LayerPanel::showModule() {
    const std::vector<RepeatedModule>& modules = *m_document.snapshot().modules;
    setVisible(m_document.profile().stacks.has(FrameKind::Module));
    m_choice->setVisible(!modules.empty());
    m_chart->setVisible(!modules.empty());
    if (modules.empty()) {
        return m_note->setText(m_document.breakdown().query.filters.empty()
                                   ? "No module has several instances here. Compiled code and "
                                     "graph replays run outside their modules."
                                   : "The filters leave no module with several instances.");
    }
    const auto chosen = std::ranges::find(modules, m_chosen, &RepeatedModule::name);
    const RepeatedModule& shown = chosen == modules.end() ? modules.front() : *chosen;
    const auto layer =
        std::ranges::find(shown.layers, selectedPlace(m_document.selection()), &Layer::name);
    std::optional<std::size_t> selected;
    if (layer != shown.layers.end()) selected = layer - shown.layers.begin();

    if (const QString title = repeatedModuleTitle(shown); title != m_choice->text())
        m_choice->setText(title);
    m_chart->setModule(shown, selected);
    const std::size_t row = selected.value_or(shown.slowest);
    m_note->setText(qt((row == shown.slowest ? "Slowest: " : "") + layerText(shown, row) + "."));
}

}  // namespace roofwalk
