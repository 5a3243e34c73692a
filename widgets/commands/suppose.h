#pragma once

#include <QMenu>

#include "model/document.h"

// Adding to the scenario, and taking from it. Where a command cannot act, it says why.
namespace roofwalk {

// Nothing where the step cannot be replayed, or the selection is no GPU work.
std::optional<Supposition> suppositionOnSelection(const Document& document, Supposition::Kind kind);
void toggleOnSelection(Document& document, Supposition::Kind kind);

// Those that the verdict predicts together.
void tickFirstFixes(Document& document);

// For a context menu: what can be supposed of the selection, ticked where it is.
void addSuppositionChoices(QMenu* menu, Document& document);

}  // namespace roofwalk
