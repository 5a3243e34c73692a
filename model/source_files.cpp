#include "model/source_files.h"

#include <QDir>
#include <QRegularExpression>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "model/qt_text.h"
#include "model/settings.h"

namespace roofwalk {
namespace {

// A list of pairs: a folder as recorded, and then the same folder here.
constexpr const char* kSourceFoldersKey = "source-folders";

QString withForwardSlashes(std::string_view recorded) {
    return pathText(recorded).replace('\\', '/');
}

struct DefinitionLine {
    qsizetype indent = 0;
    QString name;  // of the function or class that the line starts, if it starts one
};

DefinitionLine definitionOn(const QString& line) {
    static const QRegularExpression kStart(R"(^(\s*)(?:(?:async\s+)?(?:def|class)\s+(\w+))?)",
                                           QRegularExpression::UseUnicodePropertiesOption);
    const QRegularExpressionMatch match = kStart.match(line);
    return {match.capturedLength(1), match.captured(2)};
}

}  // namespace

QString localSourceFile(std::string_view recorded, const std::filesystem::path& trace) {
    const QString path = withForwardSlashes(recorded);
    const QStringList folders = setting(kSourceFoldersKey).toStringList();
    QStringList places;
    for (qsizetype at = 0; at + 1 < folders.size(); at += 2) {
        if (path.startsWith(folders[at])) places << folders[at + 1] + path.mid(folders[at].size());
    }
    places << path << QDir(pathText(trace.parent_path())).filePath(path);
    for (const QString& place : places) {
        const QFileInfo file(QFileInfo(place).canonicalFilePath());
        if (file.isFile() && file.suffix() == "py") return file.filePath();
    }
    return {};
}

void rememberSourceFile(std::string_view recorded, const QString& local) {
    constexpr qsizetype kMostPairs = 32;
    QStringList from = withForwardSlashes(recorded).split('/');
    QStringList to = QFileInfo(local).absoluteFilePath().split('/');
    bool isFolder = false;
    for (; !from.isEmpty() && to.size() > 1 && from.back() == to.back(); isFolder = true) {
        from.removeLast();
        to.removeLast();
    }
    // A folder ends in a slash, so that /a/b is not taken for the start of /a/bc.
    const auto joined = [&](const QStringList& parts) {
        return parts.join('/') + (isFolder && !parts.isEmpty() ? "/" : "");
    };
    const QStringList known = setting(kSourceFoldersKey).toStringList();
    saveSetting(kSourceFoldersKey, QStringList(QStringList{joined(from), joined(to)} +
                                               known.mid(0, 2 * (kMostPairs - 1))));
}

void forgetSourceFolders() {
    saveSetting(kSourceFoldersKey, {});
}

QStringList readSourceLines(const QString& file) {
    constexpr std::size_t kMostBytes = 2'000'000;
    std::string text = readTextFile(toPath(file), kMostBytes);
    if (text.size() > kMostBytes)
        throw Error(quotedPath(toPath(file)) + " is over 2 MB, which is too long to show.");
    std::erase(text, '\r');
    if (text.ends_with('\n')) text.pop_back();
    return qt(text).split('\n');
}

bool holdsFunction(const QStringList& lines, const SourceLine& frame) {
    if (frame.line > lines.size()) return false;
    if (frame.function.starts_with('<'))
        return frame.line >= 0;  // <module> or <lambda>: no name to look for
    if (frame.line < 1) return false;
    const QString name = qt(frame.function);
    qsizetype row = frame.line - 1;
    if (lines[row].trimmed().startsWith('@')) {
        while (row + 1 < lines.size() && definitionOn(lines[row]).name.isEmpty()) ++row;
    }
    // A generator, or a call that was running when the recording began, is named by a line inside
    // it.
    for (qsizetype indent = definitionOn(lines[row]).indent + 1; row >= 0 && indent > 0; --row) {
        const DefinitionLine outer = definitionOn(lines[row]);
        if (outer.name.isEmpty() || outer.indent >= indent) continue;
        if (outer.name == name) return true;
        indent = outer.indent;
    }
    return false;
}

}  // namespace roofwalk
