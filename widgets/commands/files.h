#pragma once

#include <QFileDialog>

#include "model/document.h"

// Opening and saving, with their dialogs. Failures reach the user through the document.
namespace roofwalk {

// For a file dialog. `others` are more filters, each followed by ";;".
QString traceFilter(const QString& others = {});

// A saved run opens as it was saved. Anything else keeps the rules file in use, and nothing of the
// last run's filters. An empty path is the sample. It asks first if notes would be lost.
void openPath(QWidget* parent, Document& document, const QString& path);

void askToOpenTrace(QWidget* parent, Document& document);
void askToOpenFolder(QWidget* parent, Document& document);
// Each asks for the run before the change, and shows the comparison.
void askToCompare(QWidget* parent, Document& document);
void askToCompareFolder(QWidget* parent, Document& document);
void askForCapture(QWidget* parent, Document& document);
void askForCaptureFolder(QWidget* parent, Document& document);
void askForRules(QWidget* parent, Document& document);
void useRules(Document& document, const std::filesystem::path& rulesFile);

// All that the open run and its baseline were read from, which no output may replace.
std::vector<std::filesystem::path> inputsOf(Document& document);

// Beside the open run, and named after it: "bert-ops.csv" for "ops.csv".
QString suggestedPath(const Document& document, const QString& ending);
// For a file of the type that `ending` has. Empty if the user cancels.
std::filesystem::path askWhereToSave(QWidget* parent, const Document& document,
                                     const QString& title, const QString& ending,
                                     QFileDialog::Options options = {});
// Asks where, and writes the file whole or not at all.
void saveFileAs(QWidget* parent, Document& document, const QString& ending,
                std::string_view content);

}  // namespace roofwalk
