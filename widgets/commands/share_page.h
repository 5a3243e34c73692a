#pragma once

#include <QWidget>

#include "model/document.h"

namespace roofwalk {

// Asks where, then writes one web page in the background: of the comparison, if there is one and
// `prefersComparison`, and else of the run.
void askToShare(QWidget* parent, Document& document, bool prefersComparison);

}  // namespace roofwalk
