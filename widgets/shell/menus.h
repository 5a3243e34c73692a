#pragma once

#include <QMainWindow>

#include "model/document.h"
#include "widgets/shell/explorer.h"

namespace roofwalk {

// Gives the window its menus, which hold every shortcut. Items that need a run are disabled
// while none is on show.
void addMenus(QMainWindow& window, Document& document, Explorer& explorer);

}  // namespace roofwalk
