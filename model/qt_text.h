#pragma once

#include <QFile>
#include <QString>
#include <filesystem>
#include <string_view>

// Between the analysis' UTF-8 and Qt's strings.
namespace roofwalk {

// For showing: nothing in the result can reorder or hide the text around it.
QString qt(std::string_view text);

inline QString pathText(const std::filesystem::path& path) {
    return QFile::decodeName(path.c_str());
}

inline std::filesystem::path toPath(const QString& text) {
    return QFile::encodeName(text).toStdString();
}

// Qt guesses whether a tooltip is HTML, so every tooltip that may hold a trace's text goes
// through this.
inline QString plainToolTip(const QString& text) {
    constexpr qsizetype kMostCharacters = 1200;
    if (text.isEmpty()) return {};
    const QString shown = text.size() > kMostCharacters ? text.left(kMostCharacters) + "…" : text;
    return "<qt>" + shown.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

}  // namespace roofwalk
