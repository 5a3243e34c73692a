#pragma once

#include <QWidget>

#include "model/document.h"

namespace roofwalk {

// The run's folder of Triton source, or else the one that the user last named, unless it has gone.
QString tritonSourceFolder(const Document& document);
// Opens the run again with the chosen folder.
void askForTritonSource(QWidget* parent, Document& document);

// Of the selected finding, or the longest selected op. Says why, if that cannot be replayed.
void askToExportReplay(QWidget* parent, Document& document);

}  // namespace roofwalk
