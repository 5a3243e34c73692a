#include "widgets/commands/export_replay.h"

#include <QFileDialog>

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/report/export_replay.h"
#include "model/qt_text.h"
#include "model/settings.h"
#include "widgets/commands/export_job.h"
#include "widgets/commands/files.h"

namespace roofwalk {
namespace {

constexpr const char* kTritonSourceSetting = "triton-source";

// Nothing, once the user has been told why.
std::optional<ReplayPlan> planForSelection(Document& document) {
    if (!document.isOpen()) return std::nullopt;
    const Selection& selection = document.selection();
    const auto groups = selectedGroups(document.breakdown(), selection);
    try {
        if (selection.finding) {
            return planReplay(document.unsearched(),
                              document.findings().ranked[*selection.finding]);
        }
        if (!groups.empty()) return planReplay(document.breakdown(), *groups.front());
        document.tell("Select an op or a finding to replay");
    } catch (const Error& refusal) {
        document.fail(qt(refusal.what()));
    }
    return std::nullopt;
}

std::string writtenReplayText(const ReplayFolder& written, const std::filesystem::path& folder) {
    std::string text = "Wrote a replay to " + folder.string();
    if (!written.kernelSource.empty())
        text += ", with kernel.py taken from " + written.kernelSource.string();
    if (!written.missingSource.empty())
        text += ", without the kernel's source. " + written.missingSource;
    if (!written.leftovers.empty())
        text += (written.missingSource.empty() ? ". " : " ") + written.leftovers;
    return text;
}

}  // namespace

QString tritonSourceFolder(const Document& document) {
    const std::filesystem::path& own = document.source().sourceDir;
    const QString folder = own.empty() ? setting(kTritonSourceSetting).toString() : pathText(own);
    return QFileInfo(folder).isDir() ? folder : QString();
}

void askForTritonSource(QWidget* parent, Document& document) {
    const QString chosen = QFileDialog::getExistingDirectory(
        parent, "A copy of Inductor's cache, or your Triton code", tritonSourceFolder(document));
    if (chosen.isEmpty()) return;
    saveSetting(kTritonSourceSetting, chosen);
    Source source = document.source();
    source.sourceDir = toPath(chosen);
    document.open(std::move(source), document.query());
}

void askToExportReplay(QWidget* parent, Document& document) {
    const std::optional<ReplayPlan> plan = planForSelection(document);
    if (!plan) return;
    // The run may be reloaded while the dialog is open; what was on show is what is exported.
    const std::shared_ptr<const Breakdown> breakdown = document.snapshot().unsearched;
    const std::string name = plan->calls.size() > 1
                                 ? plan->kind
                                 : document.profile().groups[plan->calls.front().group].id;

    FormDialog dialog(parent, "Export replay", "Export",
                      "A folder that runs " + qt(elide(plan->title, 120)) +
                          " on any machine with PyTorch, and times it against this trace.");
    const QLineEdit* target =
        addFolderField(dialog, "Folder", suggestedPath(document, "replay-" + qt(name)));
    const QLineEdit* source = plan->kind == "triton" ? addFolderField(dialog, "Triton source",
                                                                      tritonSourceFolder(document))
                                                     : nullptr;
    if (!dialog.ask([&] { return folderIn(*target).empty() ? "Name a folder." : ""; })) return;

    const std::filesystem::path folder = folderIn(*target);
    const std::filesystem::path sourceDir = source ? folderIn(*source) : "";
    if (source) saveSetting(kTritonSourceSetting, pathText(sourceDir));
    const std::vector<std::filesystem::path> inputs = inputsOf(document);
    startExport(parent->window(), document, folder, [=](bool force) {
        return writtenReplayText(
            exportReplay(*breakdown, *plan, folder, {sourceDir, force, inputs}), folder);
    });
}

}  // namespace roofwalk
