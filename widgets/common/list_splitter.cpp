#include "widgets/common/list_splitter.h"

#include <algorithm>

#include "model/settings.h"

namespace roofwalk {

ListSplitter::ListSplitter(const QString& view, QWidget* list, QWidget* detail, double listShare)
    : m_key("layout/" + view + "/list-share"), m_firstShare(listShare) {
    setHandleWidth(1);
    setChildrenCollapsible(false);
    addWidget(list);
    addWidget(detail);
    const double saved = setting(m_key).toDouble();
    giveList(saved > 0 && saved < 1 ? saved : listShare);

    m_dragPause.setSingleShot(true);
    m_dragPause.setInterval(std::chrono::milliseconds(200));
    connect(this, &QSplitter::splitterMoved, &m_dragPause, qOverload<>(&QTimer::start));
    connect(&m_dragPause, &QTimer::timeout, this,
            [this, list] { saveSetting(m_key, 1.0 * list->width() / std::max(width(), 1)); });
}

void ListSplitter::reset() {
    m_dragPause.stop();
    saveSetting(m_key, {});
    giveList(m_firstShare);
}

void ListSplitter::giveList(double part) {
    constexpr int kWhole = 10'000;  // a splitter scales sizes to its own
    setSizes({qRound(part * kWhole), qRound((1 - part) * kWhole)});
}

}  // namespace roofwalk
