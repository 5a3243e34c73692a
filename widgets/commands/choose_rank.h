#pragma once

#include <QMenu>

#include "model/document.h"

namespace roofwalk {

// "Rank: 3", or "Rank: all" for the whole of a file of merged ranks.
QString rankButtonText(const Document& document);
// The ranks of the open job, with those that are late marked.
void fillRankMenu(QMenu* menu, Document& document);

}  // namespace roofwalk
