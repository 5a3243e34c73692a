#pragma once

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QMenu>
#include <QScrollArea>
#include <QToolButton>
#include <functional>

#include "widgets/theme/icons.h"

// The small pieces that views are put together from.
namespace roofwalk {

using Callback = std::function<void()>;

// Text is never taken for HTML, nor an ampersand in a button or menu for a mnemonic.
QLabel* plainLabel(const QString& text = {}, const QFont& font = uiFont());
QLabel* mutedLabel(const QString& text = {});
QLabel* headingLabel(const QString& text);
QString withoutMnemonic(QString text);

// One line that shortens to fit, with the whole text as its tooltip.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(QColor Theme::*color = &Theme::text,
                         Qt::TextElideMode elide = Qt::ElideRight);
    QSize minimumSizeHint() const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    QColor Theme::*m_color;
    Qt::TextElideMode m_elide;
};

// An action of `owner`. Its keys work while the focus is inside `owner`, and those of a view in
// the view list also appear in the View menu.
QAction* addLocalAction(QWidget* owner, const QString& text, const QList<QKeySequence>& keys,
                        const Callback& run);
// An item of `menu`, whose keys work anywhere in the window.
QAction* addMenuAction(QMenu* menu, const QString& text, const Callback& run,
                       const QKeySequence& keys = {});
QAction* addMenuChoice(QMenu* menu, const QString& text, bool chosen, const Callback& run);

// A menu that `fill` builds afresh each time it opens.
QMenu* changingMenu(const QString& title, QWidget* parent, const std::function<void(QMenu*)>& fill);

QToolButton* textButton(const QString& text, const Callback& run, const char* look = "flat");
QToolButton* iconButton(Glyph glyph, const QString& name, const Callback& run);
// Shows a choice, and drops down a changing menu.
QToolButton* menuButton(const QString& name, const std::function<void(QMenu*)>& fill,
                        const char* look = "flat");

// Layouts with no margins of their own.
QVBoxLayout* columnLayout(QWidget* parent = nullptr, int spacing = 0);
QHBoxLayout* rowLayout(QWidget* parent = nullptr, int spacing = 0);
void clearLayout(QLayout* layout);

// Through the palette: Qt paints nothing behind such a widget, as it does behind a styled one.
void fillWithSurface(QWidget* widget);
// The strip along the top of a panel. Returns its layout, having added it to `panel`.
QHBoxLayout* addHeaderStrip(QBoxLayout* panel);
// Fills `parent` with a page that scrolls up and down, and returns the page's layout.
QVBoxLayout* addScrollingPage(QBoxLayout* parent, int margin, int spacing);

}  // namespace roofwalk
