#pragma once

#include <QPlainTextEdit>
#include <map>

#include "widgets/common/controls.h"

namespace roofwalk {

// Python to read: highlighted, with line numbers, and with a figure in the margin of some lines.
class CodeView : public QPlainTextEdit {
public:
    struct Mark {
        QString figure;
        double share = 0;  // the length of its bar
        Callback run;      // on a click
    };
    using Marks = std::map<int, Mark>;  // by line, from 1

    explicit CodeView(const QString& name);

    void setLines(const QStringList& lines);
    void setMarks(Marks marks);
    const Marks& marks() const { return m_marks; }
    // Shades a line, and scrolls so that what follows it is in sight.
    void showLine(int line);

private:
    class Margin;

    void placeMargin();
    void paintMargin(QPainter& painter) const;
    void resizeEvent(QResizeEvent* event) override;

    QWidget* m_margin;
    Marks m_marks;
};

}  // namespace roofwalk
