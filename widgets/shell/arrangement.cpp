#include "widgets/shell/arrangement.h"

#include <QDataStream>

#include "model/settings.h"
#include "widgets/theme/theme.h"

namespace roofwalk {
namespace {

// The sizes in what QSplitter::saveState() wrote, if it had `count` of them.
QList<int> savedSplitterSizes(const QString& key, qsizetype count) {
    QDataStream state(setting(key).toByteArray());
    qint32 marker = 0;
    qint32 version = 0;
    qint32 saved = 0;
    state >> marker >> version >> saved;
    QList<int> sizes(count);
    for (int& size : sizes) state >> size;
    return state.status() == QDataStream::Ok && saved == count ? sizes : QList<int>();
}

}  // namespace

Arrangement::Arrangement(const ViewEntry& view) : m_view(&view), m_choices(kPanels.size()) {
    if (view.company == Company::AllPanels) takeSharedLayout();
    for (const Panel panel : kPanels) {
        const QVariant isOpen = setting(keyOf(panel));
        if (isOpen.isValid()) m_choices[panel].isOpen = isOpen.toBool();
        if (const int size = setting(keyOf(panel) + "-size").toInt(); size > 0)
            m_choices[panel].size = size;
    }
}

// Release 0.1.0 had one layout for all views, with every panel in it. A size of 0 was a shut panel.
void Arrangement::takeSharedLayout() {
    const QList<int> across = savedSplitterSizes("layout/across", 3);
    const QList<int> down = savedSplitterSizes("layout/down", 2);
    const auto take = [this](Panel panel, int size) {
        m_choices[panel] = size == 0 ? Choice{.isOpen = false} : Choice{.size = size};
    };
    if (!across.isEmpty()) {
        take(Panel::Tree, across.front());
        take(Panel::Inspector, across.back());
    }
    // Heights were saved as proportions.
    if (!down.isEmpty() && down.back() == 0) take(Panel::Table, 0);
}

bool Arrangement::isOpen(Panel panel, QSize window) const {
    const Company least = panel != Panel::Inspector   ? Company::AllPanels
                          : window.width() >= em(115) ? Company::InspectorIfWide
                                                      : Company::Inspector;
    return m_choices[panel].isOpen.value_or(m_view->company >= least);
}

int Arrangement::sizeOf(Panel panel, QSize window) const {
    if (const std::optional<int> chosen = m_choices[panel].size) return *chosen;
    if (panel == Panel::Table) return window.height() * 2 / 9;
    return std::min(window.width() * 23 / 100, em(27));
}

void Arrangement::setOpen(Panel panel, bool isOpen) {
    m_choices[panel].isOpen = isOpen;
    m_isChanged = true;
}

void Arrangement::setSize(Panel panel, int pixels) {
    m_choices[panel].size = pixels;
    m_isChanged = true;
}

void Arrangement::reset() {
    m_choices.assign(kPanels.size(), {});
    m_isChanged = true;
}

// Only if changed, so as to keep what another window has saved.
void Arrangement::save() {
    if (!std::exchange(m_isChanged, false)) return;
    for (const Panel panel : kPanels) {
        const Choice& choice = m_choices[panel];
        saveSetting(keyOf(panel), choice.isOpen ? QVariant(*choice.isOpen) : QVariant());
        saveSetting(keyOf(panel) + "-size", choice.size ? QVariant(*choice.size) : QVariant());
    }
    if (m_view->company != Company::AllPanels) return;
    for (const char* key : {"layout/across", "layout/down"}) saveSetting(key, {});
}

QString Arrangement::keyOf(Panel panel) const {
    constexpr std::array kNames{"tree", "table", "inspector"};
    return QString("layout/%1/%2").arg(m_view->name, kNames[indexOf(panel)]);
}

}  // namespace roofwalk
