#pragma once

#include <QWidget>

#include "model/document.h"

// File > Save, and opening what it wrote. Failures reach the user through the document.
namespace roofwalk {

// Each is false if nothing was written.
bool saveRun(QWidget* parent, Document& document);
bool saveRunAs(QWidget* parent, Document& document);

// Offers to save notes that would be lost. False if the user would rather stay.
bool mayLeaveRun(QWidget* parent, Document& document);

// Asks where the trace is, if it has moved. `adjust` applies a command line's options.
void openSavedRun(QWidget* parent, Document& document, const std::filesystem::path& file,
                  const std::function<SavedRun(SavedRun)>& adjust = std::identity());

}  // namespace roofwalk
