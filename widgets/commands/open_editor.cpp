#include "widgets/commands/open_editor.h"

#include <QDesktopServices>
#include <QProcess>
#include <QUrl>

namespace roofwalk {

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
