#include "widgets/theme/theme.h"

#include <QAction>
#include <QApplication>
#include <QFontDatabase>
#include <QPalette>
#include <QPointer>
#include <QToolTip>

#include "analysis/report/palette.h"
#include "widgets/theme/style_sheet.h"

namespace roofwalk {
namespace {

Theme lightTheme() {
    return {.isDark = false,
            .window = 0xF5F6F8,
            .surface = 0xFFFFFF,
            .hover = 0xF0F2F5,
            .border = 0xDCE0E6,
            .grid = 0xECEEF2,
            .text = 0x1C222B,
            .muted = 0x5F6977,
            .faint = 0x9DA5B1,
            .accent = 0x1F66D0,
            .onAccent = 0xFFFFFF,
            .selected = 0xDDE1E8,
            .good = 0x157A4E,
            .warning = 0xA25E00,
            .bad = 0xC4362E,
            .keyword = 0x8A3FB5};
}

Theme darkTheme() {
    return {.isDark = true,
            .window = 0x15181D,
            .surface = 0x1D2128,
            .hover = 0x282D36,
            .border = 0x323843,
            .grid = 0x2A2F38,
            .text = 0xE3E7ED,
            .muted = 0x9BA4B2,
            .faint = 0x646D7B,
            .accent = 0x6CA9FA,
            .onAccent = 0x0E1726,
            .selected = 0x3A4250,
            .good = 0x56C793,
            .warning = 0xEBB04F,
            .bad = 0xF2837B,
            .keyword = 0xCF9FF0};
}

Theme& currentTheme() {
    static Theme current = lightTheme();
    return current;
}

// An action is the smallest Qt object with a signal to spare.
QAction* themeAnnouncer() {
    static QPointer<QAction> announcer;
    if (!announcer) announcer = new QAction(qApp);
    return announcer;
}

QPalette paletteOf(const Theme& colors) {
    QPalette palette(colors.surface, colors.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                            QPalette::HighlightedText, QPalette::ToolTipText}) {
        palette.setColor(role, colors.text);
        palette.setColor(QPalette::Disabled, role, colors.faint);
    }
    palette.setColor(QPalette::Base, colors.surface);
    palette.setColor(QPalette::AlternateBase, colors.window);
    palette.setColor(QPalette::ToolTipBase, colors.surface);
    palette.setColor(QPalette::PlaceholderText, colors.muted);
    palette.setColor(QPalette::Highlight, colors.selected);
    palette.setColor(QPalette::Link, colors.accent);
    return palette;
}

}  // namespace

const Theme& theme() {
    return currentTheme();
}

std::optional<ThemeChoice> parseThemeChoice(const QString& name) {
    for (const ThemeName& known : kThemeNames) {
        if (name == known.key) return known.choice;
    }
    return std::nullopt;
}

void applyTheme(ThemeChoice choice) {
    // Qt 6.4 shows the system's preference only in the palette that the program starts with.
    static const bool systemIsDark = QApplication::palette().window().color().lightness() < 128;
    const bool dark = choice == ThemeChoice::System ? systemIsDark : choice == ThemeChoice::Dark;
    const bool isFirst = qApp->styleSheet().isEmpty();
    if (!isFirst && dark == theme().isDark) return;

    currentTheme() = dark ? darkTheme() : lightTheme();
    if (isFirst) QApplication::setStyle("Fusion");
    QApplication::setPalette(paletteOf(theme()));
    QToolTip::setPalette(QApplication::palette());
    qApp->setStyleSheet(styleSheetOf(theme()));
    themeAnnouncer()->trigger();
}

void onThemeChange(QObject* context, const std::function<void()>& react) {
    QObject::connect(themeAnnouncer(), &QAction::triggered, context, react);
}

QColor colorOf(Category category, Kind kind) {
    return QColor::fromRgb(categoryColor(category, kind));
}

QColor withAlpha(QColor color, double alpha) {
    color.setAlphaF(static_cast<float>(alpha));
    return color;
}

QFont uiFont(double scale, QFont::Weight weight) {
    QFont font = QApplication::font();
    if (font.pointSizeF() > 0) {
        font.setPointSizeF(font.pointSizeF() * scale);
    } else {
        font.setPixelSize(qRound(font.pixelSize() * scale));
    }
    font.setWeight(weight);
    return font;
}

QFont codeFont(double scale) {
    static const QString family = QFontDatabase::systemFont(QFontDatabase::FixedFont).family();
    QFont font = uiFont(scale * 0.94);  // monospaced letters look larger
    font.setFamily(family);
    font.setStyleHint(QFont::Monospace);
    return font;
}

int em(double count) {
    return qRound(QFontMetricsF(QApplication::font()).height() * count);
}

}  // namespace roofwalk
