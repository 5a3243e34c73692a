#include "widgets/commands/files.h"

#include "analysis/base/text.h"
#include "analysis/bundle/read_bundle.h"
#include "analysis/import/read_trace.h"
#include "analysis/report/write_files.h"
#include "analysis/saved/saved_file.h"
#include "model/qt_text.h"
#include "model/settings.h"
#include "widgets/commands/saved_runs.h"

namespace roofwalk {
namespace {

QString folderOfLatestFile() {
    const QStringList recent = recentFiles();
    return recent.isEmpty() ? QDir::currentPath() : QFileInfo(recent.front()).absolutePath();
}

QString folderOfRun(const Document& document) {
    return QFileInfo(suggestedPath(document, {})).absolutePath();
}

void compareWith(Document& document, const std::filesystem::path& before) {
    document.baseline().open({.path = before,
                              .rulesFile = document.source().rulesFile,
                              .steps = document.source().steps});
    document.showView("compare");
}

}  // namespace

QString traceFilter(const QString& others) {
    return "Profiler traces (*" + qt(join(traceSuffixes(), " *")) + ");;" + others +
           "All files (*)";
}

void openPath(QWidget* parent, Document& document, const QString& path) {
    if (!document.isSameInput(toPath(path)) && !mayLeaveRun(parent, document)) return;
    if (isSavedRunFile(toPath(path))) return openSavedRun(parent, document, toPath(path));
    document.open({.path = toPath(path), .rulesFile = document.source().rulesFile});
}

void askToOpenTrace(QWidget* parent, Document& document) {
    const QString filter = "Traces and saved runs (*" + qt(join(traceSuffixes(), " *")) + " *" +
                           qt(kSavedRunSuffix) + ");;All files (*)";
    const QString path = QFileDialog::getOpenFileName(parent, "Open a trace or a saved run",
                                                      folderOfLatestFile(), filter);
    if (!path.isEmpty()) openPath(parent, document, path);
}

void askToOpenFolder(QWidget* parent, Document& document) {
    const QString path =
        QFileDialog::getExistingDirectory(parent, "Open a folder", folderOfLatestFile());
    if (!path.isEmpty()) openPath(parent, document, path);
}

void askToCompare(QWidget* parent, Document& document) {
    const std::filesystem::path chosen = toPath(
        QFileDialog::getOpenFileName(parent, "Compare with the run before", folderOfRun(document),
                                     traceFilter("Any file of a category bundle (*_ops.csv);;")));
    if (!chosen.empty()) compareWith(document, bundleFolderOf(chosen).value_or(chosen));
}

void askToCompareFolder(QWidget* parent, Document& document) {
    const QString chosen = QFileDialog::getExistingDirectory(parent, "Compare with the run before",
                                                             folderOfRun(document));
    if (!chosen.isEmpty()) compareWith(document, toPath(chosen));
}

void askForCapture(QWidget* parent, Document& document) {
    Source source = document.source();
    source.capture = toPath(QFileDialog::getOpenFileName(
        parent, "Attach a graph capture, or the same run without graphs or with shapes",
        folderOfLatestFile(), traceFilter()));
    if (!source.capture.empty()) document.open(std::move(source), document.query());
}

void askForCaptureFolder(QWidget* parent, Document& document) {
    Source source = document.source();
    source.capture = toPath(QFileDialog::getExistingDirectory(
        parent, "Attach a folder of graph captures", folderOfLatestFile()));
    if (!source.capture.empty()) document.open(std::move(source), document.query());
}

void askForRules(QWidget* parent, Document& document) {
    const QString path = QFileDialog::getOpenFileName(
        parent, "Use a rules file", folderOfLatestFile(), "Rules files (*.json);;All files (*)");
    if (!path.isEmpty()) useRules(document, toPath(path));
}

void useRules(Document& document, const std::filesystem::path& rulesFile) {
    Source source = document.source();
    source.rulesFile = rulesFile;
    document.open(std::move(source), document.query());
}

std::vector<std::filesystem::path> inputsOf(Document& document) {
    std::vector<std::filesystem::path> inputs{document.notebook().file()};
    for (const Source& source : {document.source(), document.baseline().source()})
        inputs.insert(inputs.end(), {source.path, source.rulesFile, source.capture});
    return inputs;
}

QString suggestedPath(const Document& document, const QString& ending) {
    if (document.source().path.empty()) return QDir::current().filePath("sample-" + ending);
    const QFileInfo input(QDir::cleanPath(pathText(document.source().path)));
    const QString name = pathText(traceStem(toPath(input.fileName())));
    return input.absoluteDir().filePath(name + "-" + ending);
}

std::filesystem::path askWhereToSave(QWidget* parent, const Document& document,
                                     const QString& title, const QString& ending,
                                     QFileDialog::Options options) {
    const QString suffix = QFileInfo(ending).suffix();
    QFileDialog dialog(parent, title, suggestedPath(document, ending),
                       suffix.toUpper() + " files (*." + suffix + ")");
    dialog.setOptions(options);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(suffix);
    return toPath(dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().front() : QString());
}

void saveFileAs(QWidget* parent, Document& document, const QString& ending,
                std::string_view content) {
    const std::filesystem::path path =
        askWhereToSave(parent, document, "Save as " + QFileInfo(ending).suffix().toUpper(), ending);
    if (path.empty()) return;
    try {
        // The dialog has asked before replacing a file.
        writeFile(path, kindNamedBy(toPath(ending)), content,
                  {.inputs = inputsOf(document), .force = true});
        document.tell("Saved " + pathText(path));
    } catch (const Error& error) {
        document.fail(error.what());
    }
}

}  // namespace roofwalk
