#include "widgets/theme/style_sheet.h"

#include <QStyle>
#include <QWidget>

namespace roofwalk {
namespace {

constexpr auto kStyleSheet = R"(
QToolTip { color: $text; background: $surface; border: 1px solid $border; padding: 5px; }

QMenuBar { background: $window; }
QMenuBar::item { padding: 4px 9px; background: transparent; border-radius: 4px; }
QMenuBar::item:selected { background: $selected; }
QMenu { background: $surface; border: 1px solid $border; padding: 5px; menu-scrollable: 1; }
QMenu::item { padding: 5px 22px 5px 12px; border-radius: 4px; }
QMenu::item:selected { background: $selected; color: $text; }
QMenu::item:disabled { color: $faint; }
QMenu::indicator, QMenu::icon { left: 5px; }
QMenu::separator { height: 1px; background: $border; margin: 5px 4px; }
QStatusBar { background: $window; border-top: 1px solid $border; }
QStatusBar::item { border: none; }
QSplitter::handle { background: $border; }

QFrame[look="bar"] { background: $window; border: none; border-bottom: 1px solid $border; }
QFrame[look="header"] { background: $surface; border: none; border-bottom: 1px solid $border; }
QFrame[look="card"] { background: $surface; border: 1px solid $border; border-radius: 8px; }
QFrame[look="footer"] { background: $surface; border: none; border-top: 1px solid $border; }
QFrame[look="well"] { background: $window; border: none; border-radius: 6px; }
QFrame[look="row"]:hover { background: $hover; border-radius: 5px; }
QFrame[look="chosen row"] { background: $selected; border-radius: 5px; }
QFrame[look="dropping"] { background: $selected; border: 2px dashed $accent; border-radius: 12px; }
QFrame[look="drop"] { background: $surface; border: 2px dashed $border; border-radius: 12px; }
QFrame[look="failure"] { background: $paleBad; border: none; border-bottom: 1px solid $border; }
QFrame[look="caution"] { background: $paleWarning; border: none; border-bottom: 1px solid $border; }
QFrame[look="success"] { background: $paleGood; border: none; border-bottom: 1px solid $border; }
QLabel[look="muted"] { color: $muted; }
QLabel[look="bad"] { color: $bad; }

QToolButton { border: 1px solid transparent; border-radius: 5px; padding: 3px 5px; }
QToolButton:hover { background: $hover; }
QToolButton:pressed, QToolButton:checked { background: $selected; }
QToolButton::menu-indicator { image: none; }
QToolButton[look="outlined"] { background: $surface; border-color: $border; padding: 4px 6px; }
QToolButton[look="outlined"]:hover { border-color: $faint; }
QToolButton[look="toggle"] { border-color: $border; }
QToolButton[look="chip"] { background: $selected; border-radius: 9px; padding: 2px 6px; }
QToolButton:focus, QToolButton[look="outlined"]:focus,
QToolButton[look="toggle"]:focus { border-color: $accent; }
QToolButton[look="primary"] { background: $accent; color: $onAccent; padding: 4px 8px; }
QToolButton[look="primary"]:focus { border-color: $text; }
QToolButton[look="primary"]:disabled { background: $hover; color: $faint; }

QPushButton { background: $surface; border: 1px solid $border; border-radius: 5px;
              padding: 6px 16px; outline: none; }
QPushButton:hover { border-color: $faint; }
QPushButton:focus { border-color: $accent; }
QPushButton:default { background: $accent; border-color: $accent; color: $onAccent; }
QPushButton:default:focus { border-color: $text; }
QPushButton:disabled { background: $hover; border-color: $border; color: $faint; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }

QLineEdit { background: $surface; border: 1px solid $border; border-radius: 5px; padding: 4px; }
QLineEdit:focus { border-color: $accent; }
QPlainTextEdit[look="field"] { background: $surface; border: 1px solid $border; border-radius: 5px; }
QPlainTextEdit[look="field"]:focus { border-color: $accent; }
QLineEdit QToolButton { padding: 0; border: none; }
QProgressBar { background: $grid; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }

QTabBar { outline: none; }
QTabBar::tab { color: $muted; background: transparent; padding: 9px 12px 7px;
               border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: $text; }
QTabBar::tab:selected { color: $text; border-bottom-color: $text; }
QTabBar::tab:selected:focus { border-bottom-color: $accent; }

QTreeView { border: none; outline: none; }
QHeaderView { background: $surface; border: none; }

QAbstractScrollArea::corner { background: transparent; border: none; }
QScrollBar { background: transparent; border: none; }
QScrollBar:vertical { width: $scrollBar; }
QScrollBar:horizontal { height: $scrollBar; }
QScrollBar::handle { background: $border; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::handle:hover { background: $faint; }
QScrollBar::handle:disabled { background: transparent; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
)";

}  // namespace

QString styleSheetOf(const Theme& colors) {
    const std::initializer_list<std::pair<const char*, QColor>> variables{
        {"$window", colors.window},
        {"$surface", colors.surface},
        {"$hover", colors.hover},
        {"$border", colors.border},
        {"$grid", colors.grid},
        {"$text", colors.text},
        {"$muted", colors.muted},
        {"$faint", colors.faint},
        {"$accent", colors.accent},
        {"$onAccent", colors.onAccent},
        {"$selected", colors.selected},
        {"$bad", colors.bad},
        {"$paleBad", withAlpha(colors.bad, 0.14)},
        {"$paleWarning", withAlpha(colors.warning, 0.14)},
        {"$paleGood", withAlpha(colors.good, 0.14)}};
    QString sheet = kStyleSheet;
    for (const auto& [name, color] : variables) sheet.replace(name, color.name(QColor::HexArgb));
    return sheet.replace("$scrollBar", QString("%1px").arg(kScrollBarWidth));
}

void setLook(QWidget* widget, const char* look) {
    const QVariant before = widget->property("look");
    if (before.toString() == look) return;
    widget->setProperty("look", QString(look));
    // Qt matches a sheet's rules to a widget only when it polishes it.
    if (before.isValid()) widget->style()->polish(widget);
}

}  // namespace roofwalk
