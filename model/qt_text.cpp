#include "model/qt_text.h"

#include <QRegularExpression>
#include <algorithm>

#include "analysis/base/unicode.h"

namespace roofwalk {

QString qt(std::string_view text) {
    const auto isPlainAscii = [](char c) { return c >= ' ' && c <= '~'; };
    if (std::ranges::all_of(text, isPlainAscii))
        return QString::fromLatin1(text.data(), std::ssize(text));
    // Figures that follow Hebrew or Arabic would be drawn inside it, unless a left-to-right mark
    // ends it. These are Unicode's right-to-left blocks.
    static const QString kLetter =
        R"([\x{590}-\x{8FF}\x{FB1D}-\x{FDFF}\x{FE70}-\x{FEFC}\x{10800}-\x{10FFF}\x{1E800}-\x{1EFFF}])";
    static const QRegularExpression kLastLetter(QString(R"((%1)(?! *%1|\x{200E}))").arg(kLetter));
    return QString::fromStdString(visibleLines(text)).replace(kLastLetter, "\\1\u200E");
}

}  // namespace roofwalk
