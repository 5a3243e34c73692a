#pragma once

#include <QMenuBar>

namespace roofwalk {

// A dialog of every key in the menus. It is read from them, so it cannot fall behind.
void showShortcuts(QMenuBar& menus);

}  // namespace roofwalk
