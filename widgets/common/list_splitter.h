#pragma once

#include <QSplitter>
#include <QTimer>

namespace roofwalk {

// A list beside the detail of one of its rows. It remembers where its handle was dragged to.
class ListSplitter : public QSplitter {
public:
    // `view` names it in the settings. At first the list has `listShare` of the width.
    ListSplitter(const QString& view, QWidget* list, QWidget* detail, double listShare);

    void reset();

private:
    void giveList(double part);

    QString m_key;
    double m_firstShare;
    QTimer m_dragPause;  // so that a drag writes the settings once
};

}  // namespace roofwalk
