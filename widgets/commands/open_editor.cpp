#include "widgets/commands/open_editor.h"

#include <QDesktopServices>
#include <QDir>
#include <QProcess>
#include <QUrl>

#include "model/qt_text.h"

namespace roofwalk {

QString localSourceFile(const Document& document, const SourceLine& frame) {
    const QDir besideTrace = QFileInfo(pathText(document.source().path.parent_path() / ".")).dir();
    for (const QDir& folder : {QDir::current(), besideTrace}) {
        const QFileInfo file(QFileInfo(folder, pathText(frame.file)).canonicalFilePath());
        if (file.isFile() && file.suffix() == "py") return file.filePath();
    }
    return {};
}

void openInEditor(Document& document, const QString& file, std::int64_t line) {
    // Split before filling in, so that a path stays one argument and no shell sees it.
    QStringList command = QProcess::splitCommand(qEnvironmentVariable("ROOFWALK_EDITOR"));
    bool opened = false;
    if (command.isEmpty()) {
        opened = QDesktopServices::openUrl(QUrl::fromLocalFile(file));
    } else {
        if (command.filter("{file}").isEmpty()) command << "{file}";
        command.replaceInStrings("{line}", QString::number(line)).replaceInStrings("{file}", file);
        opened = QProcess::startDetached(command.front(), command.mid(1));
    }
    if (opened) return document.tell("Opened " + file);
    document.fail("No editor opened " + file +
                  ". Set ROOFWALK_EDITOR to a command such as: code --goto {file}:{line}");
}

}  // namespace roofwalk
