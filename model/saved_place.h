#pragma once

#include "analysis/saved/saved_run.h"
#include "model/document.h"

// Between a document and what a saved file keeps of it.
namespace roofwalk {

SavedRun savedRunOf(const Document& document);

// Puts back the selection, the view, the suppositions and the baseline in a document that has just
// opened the run. Returns a sentence on each that the run no longer has.
std::vector<std::string> returnToPlace(Document& document, const SavedRun& saved);

}  // namespace roofwalk
