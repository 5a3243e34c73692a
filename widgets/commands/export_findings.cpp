#include "widgets/commands/export_findings.h"

#include <QComboBox>

#include "analysis/base/format.h"
#include "analysis/findings/coverage.h"
#include "analysis/report/report.h"
#include "model/qt_text.h"
#include "widgets/commands/export_job.h"
#include "widgets/commands/files.h"

namespace roofwalk {
namespace {

bool isOwnBundle(const Profile& profile, const std::filesystem::path& folder) {
    std::error_code ignored;
    return std::filesystem::equivalent(profile.bundleFolder, folder, ignored);
}

}  // namespace

void askToExportFindings(QWidget* parent, Document& document, std::optional<Category> only) {
    // The run may be reloaded while the dialog is open; what was on show is what is exported.
    const Snapshot snapshot = document.snapshot();
    const Profile& profile = document.profile();
    const std::vector<Category> categories =
        reportedCategories(document.unsearched(), document.findings());

    auto* which = new QComboBox;
    which->addItem("All categories");
    for (const Category category : categories) {
        which->addItem(qt(categoryLabel(category)));
        if (category == only) which->setCurrentIndex(which->count() - 1);
    }
    FormDialog dialog(
        parent, "Export findings", "Export",
        "One markdown file for each category, with its roofline and its ops as CSV. Covers: " +
            qt(scopeText(document.unsearched())) + ".");
    dialog.addField("Category", which);
    const QLineEdit* target = addFolderField(
        dialog, "Folder",
        !profile.bundleFolder.empty() ? pathText(std::filesystem::absolute(profile.bundleFolder))
                                      : suggestedPath(document, "report"));
    if (!dialog.ask([&] { return folderIn(*target).empty() ? "Name a folder." : ""; })) return;

    const std::filesystem::path folder = folderIn(*target);
    ExportOptions options{.findingsOnly = isOwnBundle(profile, folder),
                          .inputs = inputsOf(document)};
    if (which->currentIndex() > 0) options.only = categories[which->currentIndex() - 1];
    startExport(parent->window(), document, folder, [=](bool force) {
        const auto files = exportReport(
            *snapshot.unsearched, *snapshot.findings, folder,
            {options.only, force, options.findingsOnly, options.inputs, *snapshot.notes});
        return "Wrote " + counted(std::ssize(files), "file") + " to " + folder.string();
    });
}

}  // namespace roofwalk
