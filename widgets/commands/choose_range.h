#pragma once

#include <QMenu>

#include "model/document.h"

namespace roofwalk {

// The whole trace or some steps, all devices or one, and what a step is.
void fillRangeMenu(QMenu* menu, QWidget* parent, Document& document);

QString stepsText(StepRange steps);  // "Step 3", "Steps 3–5"

}  // namespace roofwalk
