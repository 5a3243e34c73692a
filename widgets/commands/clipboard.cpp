#include "widgets/commands/clipboard.h"

#include <QApplication>
#include <QClipboard>
#include <QTextEdit>

#include "analysis/breakdown/group_details.h"
#include "model/call_stack.h"
#include "model/qt_text.h"
#include "widgets/common/rows_view.h"

namespace roofwalk {

void copyText(Document& document, const QString& text, const QString& what) {
    QGuiApplication::clipboard()->setText(text);
    document.tell("Copied " + what);
}

void copyFocused(Document& document) {
    QWidget* focus = QApplication::focusWidget();
    if (auto* text = qobject_cast<QTextEdit*>(focus); text && text->textCursor().hasSelection()) {
        return text->copy();
    }
    if (const auto* rows = dynamic_cast<RowsView*>(focus))
        return copyText(document, rows->rowsAsText(), "the rows");
    if (!document.isOpen()) return;
    QStringList lines;
    for (const GroupStats* stats : selectedGroups(document.breakdown(), document.selection())) {
        const OpGroup& group = document.breakdown().group(*stats);
        lines << qt(opLabel(group) + " " + opDetail(group)).trimmed();
    }
    if (!lines.isEmpty()) copyText(document, lines.join('\n'), "the ops' names");
}

void copyCallStack(Document& document) {
    const std::string text = callStackText(document);
    if (text.empty()) return document.tell("Select an op that has a call stack");
    copyText(document, qt(text), "the call stack");
}

void copyKernelNames(Document& document) {
    const Breakdown& breakdown = document.breakdown();
    QStringList names;
    for (const KernelShare& kernel :
         kernelsOf(breakdown, selectedPaths(breakdown, document.selection()))) {
        names << qt(document.profile().nameOf(kernel.kernel).full);
    }
    if (names.isEmpty()) return document.tell("Select an op that has kernels");
    copyText(document, names.join('\n'),
             names.size() == 1 ? "the kernel's name" : "the kernels' names");
}

}  // namespace roofwalk
