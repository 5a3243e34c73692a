#pragma once

#include <QMenu>

#include "model/document.h"

namespace roofwalk {

// What can be done with the selection. Every view's context menu is this one.
void fillSelectionMenu(QMenu* menu, QWidget* parent, Document& document);
// `fillFirst` puts the view's own items at the top.
void addSelectionMenu(QWidget* view, Document& document,
                      const std::function<void(QMenu*)>& fillFirst = {});

void fillGroupingMenu(QMenu* menu, Document& document);

// Selects the next longer or shorter of the groups that match the search, wrapping round.
void selectNeighbour(Document& document, int step);

}  // namespace roofwalk
