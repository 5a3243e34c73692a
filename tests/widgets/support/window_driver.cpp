#include "tests/widgets/support/window_driver.h"

#include <QAbstractButton>
#include <QContextMenuEvent>
#include <QLabel>
#include <QMenu>
#include <QMenuBar>
#include <QPlainTextEdit>
#include <QScrollArea>
#include <QTextBrowser>
#include <QTimer>
#include <QToolButton>

#include "model/settings.h"
#include "widgets/common/item_canvas.h"
#include "widgets/common/text_block.h"
#include "widgets/theme/theme.h"
#include "widgets/view_list.h"

namespace roofwalk::test {
namespace {

QString rowText(const QModelIndex& row) {
    QStringList cells;
    for (int column = 0; column < row.model()->columnCount(); ++column)
        cells << row.siblingAtColumn(column).data().toString();
    return cells.join(" | ");
}

QString ownText(const QWidget* widget) {
    if (const auto* label = qobject_cast<const QLabel*>(widget)) return label->text();
    if (const auto* button = qobject_cast<const QAbstractButton*>(widget)) return button->text();
    if (const auto* text = qobject_cast<const QTextEdit*>(widget)) return text->toPlainText();
    if (const auto* code = qobject_cast<const QPlainTextEdit*>(widget)) return code->toPlainText();
    QStringList lines;
    if (const auto* canvas = dynamic_cast<const ItemCanvas*>(widget)) {
        for (int item = 0; item < canvas->itemCount(); ++item) lines << canvas->describe(item);
    }
    if (const auto* rows = qobject_cast<const QTreeView*>(widget)) {
        for (QModelIndex row = rows->model()->index(0, 0); row.isValid();
             row = rows->indexBelow(row))
            lines << rowText(row);
    }
    return lines.join('\n');
}

QAbstractButton* buttonIn(const QWidget& parent, const QString& text) {
    QAbstractButton* best = nullptr;  // the one with the least other text
    for (auto* button : parent.findChildren<QAbstractButton*>()) {
        if (!button->isVisible() || !button->text().contains(text)) continue;
        if (!best || button->text().size() < best->text().size()) best = button;
    }
    if (!best) FAIL("no button " << text.toStdString());
    return best;
}

// False if the menu has no such item.
bool clickMenuItem(QMenu& menu, const QString& text) {
    for (QAction* action : menu.actions()) {
        if (!action->iconText().contains(text) && !action->text().contains(text)) continue;
        const bool hasSubmenu = action->menu() != nullptr;
        QTest::mouseClick(&menu, Qt::LeftButton, {}, menu.actionGeometry(action).center());
        // A submenu opens after a pause.
        return !hasSubmenu || QTest::qWaitFor([&] { return action->menu()->isVisible(); });
    }
    return false;
}

}  // namespace

QtSession::QtSession(Panels panels) {
    static int argc = 1;
    static char name[] = "widget_tests";
    static char* argv[] = {name, nullptr};
    if (!QApplication::instance()) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
        // Never destroyed: Qt cannot shut down safely from a static's destructor.
        new QApplication(argc, argv);
    }
    keepSettingsIn(pathText(folder.path() / "settings"));
    applyTheme(ThemeChoice::Light);
    if (panels == Panels::AsAtFirst) return;
    std::string settings = "[layout]\n";
    for (const ViewEntry& view : viewList()) {
        for (const char* panel : {"tree", "table", "inspector"})
            settings += std::string(view.name) + "\\" + panel + "=true\n";
    }
    folder.write("settings/roofwalk/window.ini", settings);
}

WindowDriver::WindowDriver(Panels panels) : QtSession(panels) {
    window.resize(1366, 768);
    window.show();
    REQUIRE(QTest::qWaitForWindowActive(&window));
}

std::filesystem::path WindowDriver::open(const TraceBuilder& trace, const char* name) {
    const std::filesystem::path path = folder.write(name, trace.json());
    document.open({.path = path});
    settle();
    return path;
}

void WindowDriver::settle() {
    waitUntil([this] { return !document.isBusy(); });
    for (int pass = 0; pass < 6; ++pass) QApplication::processEvents();
    QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    // With no window manager, nothing gives the focus back after a dialog.
    if (!QApplication::activeModalWidget() && window.isVisible() && !window.isActiveWindow()) {
        window.activateWindow();
        QApplication::processEvents();
    }
}

void WindowDriver::waitUntil(const std::function<bool()>& condition) {
    constexpr int kPatienceInMilliseconds = 60'000;  // only so that a failure ends
    REQUIRE(QTest::qWaitFor(condition, kPatienceInMilliseconds));
}

QWidget* WindowDriver::findVisible(const QString& name) const {
    for (auto* widget : window.findChildren<QWidget*>(name)) {
        if (widget->isVisible()) return widget;
    }
    return nullptr;
}

std::string WindowDriver::textOf(const QString& name) {
    const QWidget& parent = find(name);
    QStringList pieces{ownText(&parent)};
    for (const auto* child : parent.findChildren<QWidget*>()) {
        if (child->isVisible()) pieces << ownText(child);
    }
    pieces.removeAll("");
    return pieces.join('\n').replace(QChar::Nbsp, ' ').remove(kWordJoiner).toStdString();
}

void WindowDriver::clickRow(const QString& view, const QString& text,
                            Qt::KeyboardModifiers modifiers) {
    auto& rows = find<QTreeView>(view);
    QModelIndex row = rows.model()->index(0, 0);
    while (row.isValid() && !rowText(row).contains(text)) row = rows.indexBelow(row);
    INFO(text.toStdString() << " in " << textOf(view));
    REQUIRE(row.isValid());
    rows.scrollTo(row);
    click(*rows.viewport(), rows.visualRect(row).center(), modifiers);
}

void WindowDriver::clickItem(const QString& canvas, const QString& text) {
    auto& items = find<ItemCanvas>(canvas);
    int item = 0;
    while (item < items.itemCount() && !items.describe(item).contains(text)) ++item;
    INFO(text.toStdString() << " in " << textOf(canvas));
    REQUIRE(item < items.itemCount());
    click(items, items.itemRect(item).center().toPoint());
}

void WindowDriver::clickLink(const QString& block, const QString& text) {
    auto& browser = find<QTextBrowser>(block);
    QTextCursor cursor = browser.document()->find(text);
    INFO(text.toStdString() << " in " << textOf(block));
    REQUIRE(!cursor.isNull());
    cursor.setPosition(cursor.selectionStart() + 1);
    click(*browser.viewport(), browser.cursorRect(cursor).center());
}

void WindowDriver::clickButton(const QString& text) {
    QWidget* dialog = QApplication::activeModalWidget();
    QTest::mouseClick(buttonIn(dialog ? *dialog : window, text), Qt::LeftButton);
    if (!dialog) settle();
}

void WindowDriver::chooseFromMenu(const QString& button, const QStringList& items) {
    bool found = true;
    QTimer::singleShot(0, &window, [&] {
        for (const QString& item : items) {
            auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
            found = found && menu && clickMenuItem(*menu, item);
        }
        while (QWidget* popup = QApplication::activePopupWidget()) popup->close();
    });
    clickButton(button);
    REQUIRE(found);
}

void WindowDriver::chooseFromContextMenu(QWidget& widget, QPoint point, const QString& item) {
    QTest::mouseClick(&widget, Qt::RightButton, {}, point);
    bool found = false;
    QTimer::singleShot(0, &window, [&] {
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        found = menu && clickMenuItem(*menu, item);
        while (QWidget* popup = QApplication::activePopupWidget()) popup->close();
    });
    QContextMenuEvent request(QContextMenuEvent::Mouse, point, widget.mapToGlobal(point));
    QApplication::sendEvent(&widget, &request);
    settle();
    INFO(item.toStdString());
    REQUIRE(found);
}

void WindowDriver::chooseFromMenuBar(const QString& item) {
    QMenuBar& bar = *window.menuBar();
    for (QAction* title : bar.actions()) {
        QTest::mouseClick(&bar, Qt::LeftButton, {}, bar.actionGeometry(title).center());
        if (clickMenuItem(*title->menu(), item)) return settle();
        QTest::keyClick(title->menu(), Qt::Key_Escape);
    }
    FAIL("no menu item " << item.toStdString());
}

void WindowDriver::click(QWidget& widget, QPoint point, Qt::KeyboardModifiers modifiers) {
    QTest::mouseClick(&widget, Qt::LeftButton, modifiers, point);
    settle();
}

void WindowDriver::drag(QWidget& widget, QPoint from, QPoint to, Qt::KeyboardModifiers modifiers) {
    QTest::mousePress(&widget, Qt::LeftButton, modifiers, from);
    QMouseEvent move(QEvent::MouseMove, to, widget.mapToGlobal(to), Qt::NoButton, Qt::LeftButton,
                     modifiers);
    QApplication::sendEvent(&widget, &move);
    QTest::mouseRelease(&widget, Qt::LeftButton, modifiers, to);
    settle();
}

void WindowDriver::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    QTest::keyClick(window.focusWidget() ? window.focusWidget() : &window, key, modifiers);
    settle();
}

void WindowDriver::showView(std::string_view name) {
    const auto view = std::ranges::find(viewList(), name, &ViewEntry::name);
    const QKeyCombination key = viewKey(view - viewList().begin());
    press(key.key(), key.keyboardModifiers());
}

void WindowDriver::search(const QString& text) {
    press(Qt::Key_F, Qt::ControlModifier);
    QTest::keyClicks(window.focusWidget(), text);
    waitUntil([&] { return qt(document.breakdown().query.search()) == text; });
    settle();
}

void WindowDriver::answerDialog(const std::function<void(QDialog&)>& answer) {
    auto* poll = new QTimer(&window);
    QObject::connect(poll, &QTimer::timeout, poll, [poll, answer] {
        auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
        if (!dialog) return;
        poll->stop();
        answer(*dialog);
        if (dialog->isVisible()) dialog->reject();
    });
    poll->start(1);
}

void WindowDriver::answerWithFile(const std::filesystem::path& path) {
    answerDialog([path](QDialog& dialog) {
        dialog.findChild<QLineEdit*>("fileNameEdit")->setText(pathText(path));
        dialog.accept();
    });
}

void WindowDriver::type(QDialog& dialog, const QString& field, const QString& text) {
    auto* edit = dialog.findChild<QLineEdit*>(field);
    edit->clear();
    QTest::keyClicks(edit, text);
}

std::vector<std::string> WindowDriver::selectedOps() const {
    std::vector<std::string> names;
    for (const GroupStats* stats : selectedGroups(document.unsearched(), document.selection())) {
        names.push_back(document.profile().groups[stats->id].name);
    }
    return names;
}

}  // namespace roofwalk::test
