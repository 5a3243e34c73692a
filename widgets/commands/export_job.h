#pragma once

#include <QLineEdit>

#include "model/document.h"
#include "widgets/common/form_dialog.h"

// What every export shares.
namespace roofwalk {

// Adds a path with a Browse button.
QLineEdit* addFolderField(FormDialog& dialog, const QString& label, const QString& path);
std::filesystem::path folderIn(const QLineEdit& field);  // with ~ expanded; empty if blank

// Writes the files, and returns what to tell the user. It runs on another thread, so it must own
// all that it reads.
using ExportWork = std::function<std::string(bool force)>;

// Runs `work` in the background. If it throws NotOursError, asks, and runs it again with force.
// The user is then offered `target`, a folder or a page, to open.
void startExport(QWidget* window, Document& document, const std::filesystem::path& target,
                 const ExportWork& work, bool force = false);

}  // namespace roofwalk
