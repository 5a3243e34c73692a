#pragma once

#include <QColor>
#include <QFont>
#include <array>
#include <functional>
#include <optional>

#include "analysis/classify/category.h"

class QObject;

namespace roofwalk {

// Every colour of the window, apart from the categories'.
struct Theme {
    bool isDark = false;
    QColor window;   // bars, and the page behind cards
    QColor surface;  // cards, tables and charts
    QColor hover;
    QColor border;
    QColor grid;  // gridlines, and the empty part of a bar
    QColor text;
    QColor muted;   // secondary text
    QColor faint;   // disabled text and quiet marks
    QColor accent;  // of links, and of what takes a click or the keys; never of the selection
    QColor onAccent;
    QColor selected;  // behind what is selected: a neutral shade, unlike any link or category
    QColor good;
    QColor warning;
    QColor bad;
    QColor keyword;  // in source code
};

enum class ThemeChoice : std::uint8_t { System, Light, Dark };

struct ThemeName {
    ThemeChoice choice;
    const char* key;
    const char* label;
};
inline constexpr std::array kThemeNames{ThemeName{ThemeChoice::System, "system", "As the system"},
                                        ThemeName{ThemeChoice::Light, "light", "Light"},
                                        ThemeName{ThemeChoice::Dark, "dark", "Dark"}};

// "system", "light" or "dark", as in the settings and on the command line.
std::optional<ThemeChoice> parseThemeChoice(const QString& name);

const Theme& theme();
void applyTheme(ThemeChoice choice);
// For what keeps colours, in a cache or in rich text. Painted widgets are repainted anyway.
void onThemeChange(QObject* context, const std::function<void()>& react);

QColor colorOf(Category category, Kind kind = Kind::None);
QColor withAlpha(QColor color, double alpha);

// Sizes follow the system's font, so that the window scales with it.
QFont uiFont(double scale = 1, QFont::Weight weight = QFont::Normal);
QFont codeFont(double scale = 1);
int em(double count);  // this many line heights of the font, in pixels

}  // namespace roofwalk
