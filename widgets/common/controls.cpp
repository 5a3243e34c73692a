#include "widgets/common/controls.h"

#include <QEvent>
#include <QPainter>
#include <QScrollBar>

#include "model/qt_text.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {
namespace {

template <typename Layout>
Layout* bareLayout(QWidget* parent, int spacing) {
    auto* layout = new Layout(parent);
    layout->setContentsMargins({});
    layout->setSpacing(spacing);
    return layout;
}

QToolButton* bareButton(const char* look) {
    auto* button = new QToolButton;
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setFocusPolicy(Qt::TabFocus);
    button->setIconSize({em(1.15), em(1.15)});
    setLook(button, look);
    return button;
}

}  // namespace

QLabel* plainLabel(const QString& text, const QFont& font) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setFont(font);
    label->setText(text);
    return label;
}

QLabel* mutedLabel(const QString& text) {
    QLabel* label = plainLabel(text);
    setLook(label, "muted");
    return label;
}

QLabel* headingLabel(const QString& text) {
    return plainLabel(text, uiFont(1, QFont::DemiBold));
}

QString withoutMnemonic(QString text) {
    return text.replace('&', "&&");
}

ElidedLabel::ElidedLabel(QColor Theme::*color, Qt::TextElideMode elide)
    : m_color(color), m_elide(elide) {
    setTextFormat(Qt::PlainText);
}

QSize ElidedLabel::minimumSizeHint() const {
    return {0, QLabel::minimumSizeHint().height()};
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        setToolTip(sizeHint().width() > width() ? plainToolTip(text()) : QString());
    }
    return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setPen(theme().*m_color);
    // Advances are fractional and the size hint is rounded, so allow one more pixel.
    const QString shown = fontMetrics().elidedText(text(), m_elide, width() + 1);
    painter.drawText(rect(), static_cast<int>(alignment()) | Qt::TextSingleLine, shown);
}

QAction* addLocalAction(QWidget* owner, const QString& text, const QList<QKeySequence>& keys,
                        const Callback& run) {
    auto* action = new QAction(text, owner);
    action->setShortcuts(keys);
    action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    QObject::connect(action, &QAction::triggered, owner, run);
    owner->addAction(action);
    return action;
}

QAction* addMenuAction(QMenu* menu, const QString& text, const Callback& run,
                       const QKeySequence& keys) {
    QAction* action = menu->addAction(text);
    action->setShortcut(keys);
    QObject::connect(action, &QAction::triggered, action, run);
    return action;
}

QAction* addMenuChoice(QMenu* menu, const QString& text, bool chosen, const Callback& run) {
    QAction* action = addMenuAction(menu, withoutMnemonic(text), run);
    action->setCheckable(true);
    action->setChecked(chosen);
    return action;
}

QMenu* changingMenu(const QString& title, QWidget* parent,
                    const std::function<void(QMenu*)>& fill) {
    auto* menu = new QMenu(title, parent);
    menu->setLayoutDirection(Qt::LeftToRight);
    QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, fill] {
        menu->clear();
        qDeleteAll(menu->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
        fill(menu);
    });
    return menu;
}

QToolButton* textButton(const QString& text, const Callback& run, const char* look) {
    QToolButton* button = bareButton(look);
    button->setText(withoutMnemonic(text));
    QObject::connect(button, &QToolButton::clicked, button, run);
    return button;
}

QToolButton* iconButton(Glyph glyph, const QString& name, const Callback& run) {
    QToolButton* button = textButton(name, run);
    button->setToolButtonStyle(Qt::ToolButtonIconOnly);
    button->setIcon(glyphIcon(glyph));
    button->setToolTip(name);
    button->setAccessibleName(name);
    return button;
}

QToolButton* menuButton(const QString& name, const std::function<void(QMenu*)>& fill,
                        const char* look) {
    QToolButton* button = bareButton(look);
    button->setText(name);
    button->setAccessibleName(name);
    button->setIcon(glyphIcon(Glyph::Down));
    button->setLayoutDirection(Qt::RightToLeft);  // puts the chevron after the text
    button->setPopupMode(QToolButton::InstantPopup);
    button->setMenu(changingMenu(name, button, fill));
    // The pointer leaves while the menu holds it, so Qt would keep the button lit.
    QObject::connect(button->menu(), &QMenu::aboutToHide, button,
                     [button] { button->setAttribute(Qt::WA_UnderMouse, false); });
    return button;
}

QVBoxLayout* columnLayout(QWidget* parent, int spacing) {
    return bareLayout<QVBoxLayout>(parent, spacing);
}

QHBoxLayout* rowLayout(QWidget* parent, int spacing) {
    return bareLayout<QHBoxLayout>(parent, spacing);
}

void clearLayout(QLayout* layout) {
    while (QLayoutItem* item = layout->takeAt(0)) {
        if (QWidget* widget = item->widget()) {
            // A click on this very widget may be what replaces it.
            widget->hide();
            widget->deleteLater();
        }
        delete item;
    }
}

void fillWithSurface(QWidget* widget) {
    widget->setBackgroundRole(QPalette::Base);
    widget->setAutoFillBackground(true);
}

QHBoxLayout* addHeaderStrip(QBoxLayout* panel) {
    auto* strip = new QFrame;
    setLook(strip, "header");
    strip->setFixedHeight(em(1) + 20);
    panel->addWidget(strip);
    QHBoxLayout* layout = rowLayout(strip, 4);
    layout->setContentsMargins(10, 0, 6, 0);
    return layout;
}

QVBoxLayout* addScrollingPage(QBoxLayout* parent, int margin, int spacing) {
    auto* page = new QWidget;
    QVBoxLayout* layout = columnLayout(page, spacing);
    auto* area = new QScrollArea;
    // The bar keeps its place when it is not needed, or its coming would wrap all the text anew.
    QScrollBar* bar = area->verticalScrollBar();
    area->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    bar->setEnabled(false);
    QObject::connect(bar, &QScrollBar::rangeChanged, bar,
                     [bar](int, int most) { bar->setEnabled(most > 0); });
    layout->setContentsMargins(margin, margin, std::max(margin - kScrollBarWidth, 0), margin);
    area->setFrameShape(QFrame::NoFrame);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setWidgetResizable(true);
    area->setWidget(page);
    // The parent's background shows through.
    page->setAutoFillBackground(false);
    area->viewport()->setAutoFillBackground(false);
    parent->addWidget(area, 1);
    return layout;
}

}  // namespace roofwalk
