#pragma once

#include <QApplication>
#include <QClipboard>
#include <QDialog>
#include <QLineEdit>
#include <QTest>
#include <QTreeView>

#include "model/qt_text.h"
#include "tests/support/catch.h"
#include "tests/support/temp_folder.h"
#include "tests/widgets/support/runs.h"
#include "widgets/main_window.h"

namespace roofwalk::test {

// Starts Qt on the offscreen platform, once, and gives each test settings of its own.
class QtSession {
public:
    // Most tests want the tree, the table and the inspector at hand in every view.
    enum class Panels : std::uint8_t { AllOpen, AsAtFirst };

    explicit QtSession(Panels panels = Panels::AsAtFirst);

    TempFolder folder;
};

// The real window, used as a person would use it: by mouse and keys, and by what it shows.
class WindowDriver : public QtSession {
public:
    explicit WindowDriver(Panels panels = Panels::AllOpen);

    std::filesystem::path open(const TraceBuilder& trace, const char* name = "run.json");
    // Runs the event loop until the document is idle and layouts have settled.
    void settle();
    void waitUntil(const std::function<bool()>& condition);

    // The visible widget with this object name.
    template <typename Widget = QWidget>
    Widget& find(const QString& name) {
        auto* widget = dynamic_cast<Widget*>(findVisible(name));
        REQUIRE(widget);
        return *widget;
    }
    QWidget* findVisible(const QString& name) const;
    // All the text that a widget and its visible children show, a piece a line.
    std::string textOf(const QString& name);

    // Each clicks the first thing whose text holds `text`.
    void clickRow(const QString& view, const QString& text, Qt::KeyboardModifiers modifiers = {});
    void clickItem(const QString& canvas, const QString& text);
    void clickLink(const QString& block, const QString& text);
    void clickButton(const QString& text);
    void chooseFromMenu(const QString& button, const QStringList& items);
    // Right-clicks there, and chooses the item.
    void chooseFromContextMenu(QWidget& widget, QPoint point, const QString& item);
    void chooseFromMenuBar(const QString& item);

    void click(QWidget& widget, QPoint point, Qt::KeyboardModifiers modifiers = {});
    void drag(QWidget& widget, QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {});
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    void showView(std::string_view name);  // by its digit
    void search(const QString& text);

    // Answers the next modal dialog, once something has opened it.
    void answerDialog(const std::function<void(QDialog&)>& answer);
    // Gives this path to the next file dialog.
    void answerWithFile(const std::filesystem::path& path);
    static void type(QDialog& dialog, const QString& field, const QString& text);

    std::vector<std::string> selectedOps() const;  // names, longest first

    Document document;
    MainWindow window{document};
};

// The window as a new user finds it, at 1366×768.
struct NewUserDriver : WindowDriver {
    NewUserDriver() : WindowDriver(Panels::AsAtFirst) {}

    // Whether all of this part of a widget can be seen without scrolling.
    static bool isInSight(const QWidget& widget, const QRectF& part) {
        return (QRegion(part.toRect()) - widget.visibleRegion()).isEmpty();
    }
};

}  // namespace roofwalk::test
