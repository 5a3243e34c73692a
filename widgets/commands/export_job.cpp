#include "widgets/commands/export_job.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>

#include "analysis/report/write_files.h"
#include "model/qt_text.h"

namespace roofwalk {
namespace {

struct ExportOutcome {
    std::string done;
    std::string notOurs;  // why nothing was written
};

ExportOutcome attemptExport(const ExportWork& work, bool force) {
    try {
        return {work(force), {}};
    } catch (const NotOursError& error) {
        return {{}, error.what()};
    }
}

bool confirmReplacing(QWidget* parent, const std::string& reason) {
    QMessageBox box(QMessageBox::NoIcon, "Replace files?", qt(reason), QMessageBox::Cancel, parent);
    box.setTextFormat(Qt::PlainText);
    const QPushButton* replace = box.addButton("Replace", QMessageBox::DestructiveRole);
    box.setDefaultButton(QMessageBox::Cancel);
    box.exec();
    return box.clickedButton() == replace;
}

}  // namespace

QLineEdit* addFolderField(FormDialog& dialog, const QString& label, const QString& path) {
    auto* field = new QLineEdit(path);
    field->setMinimumWidth(em(24));
    const auto browse = [&dialog, field, label] {
        const QString chosen = QFileDialog::getExistingDirectory(&dialog, label, field->text());
        if (!chosen.isEmpty()) field->setText(chosen);
    };
    dialog.addField(label, field, textButton("Browse…", browse, "outlined"));
    return field;
}

std::filesystem::path folderIn(const QLineEdit& field) {
    QString path = field.text().trimmed();
    if (path.startsWith("~/")) path.replace(0, 1, QDir::homePath());
    return toPath(path);
}

// Each export has a runner of its own, so that a second one never cancels the first.
void startExport(QWidget* window, Document& document, const std::filesystem::path& target,
                 const ExportWork& work, bool force) {
    auto* runner = new JobRunner(window);
    QObject::connect(runner, &JobRunner::failed, &document, &Document::fail);
    runner->start([work, force](const Job&) { return attemptExport(work, force); },
                  [window, &document, target, work](const ExportOutcome& outcome) {
                      if (outcome.notOurs.empty()) {
                          Q_EMIT document.exported(qt(outcome.done), pathText(target));
                      } else if (confirmReplacing(window, outcome.notOurs)) {
                          startExport(window, document, target, work, true);
                      }
                  });
    QObject::connect(runner, &JobRunner::busyChanged, runner, &QObject::deleteLater);
}

}  // namespace roofwalk
