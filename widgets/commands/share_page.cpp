#include "widgets/commands/share_page.h"

#include "analysis/report/html_files.h"
#include "widgets/commands/export_job.h"
#include "widgets/commands/files.h"

namespace roofwalk {

void askToShare(QWidget* parent, Document& document, bool prefersComparison) {
    // The run may be reloaded while the dialog is open; what was on show is what is shared.
    const Snapshot snapshot = document.snapshot();
    const std::shared_ptr<const Comparison> comparison =
        prefersComparison ? document.baseline().sharedComparison() : nullptr;
    const std::vector<std::filesystem::path> inputs = inputsOf(document);

    // The export asks before it replaces someone's file.
    const std::filesystem::path file = askWhereToSave(
        parent, document,
        comparison ? "Share the comparison as one page" : "Share the run as one page",
        comparison ? "comparison.html" : "report.html", QFileDialog::DontConfirmOverwrite);
    if (file.empty()) return;
    startExport(parent->window(), document, file, [=](bool force) {
        writeHtml(file,
                  comparison ? compareHtml(*comparison)
                             : runHtml({*snapshot.unsearched, *snapshot.findings, *snapshot.notes}),
                  {inputs, force});
        return "Wrote " + file.string();
    });
}

}  // namespace roofwalk
