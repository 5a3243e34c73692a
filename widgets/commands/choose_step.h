#pragma once

#include <QMenu>

#include "model/document.h"

// Saying what a step is.
namespace roofwalk {

// Automatic, each annotation that repeats, or a number of steps.
void fillStepChoiceMenu(QMenu* menu, QWidget* parent, Document& document);
// The same menu, at the pointer.
void showStepChoiceMenu(QWidget* parent, Document& document);

}  // namespace roofwalk
