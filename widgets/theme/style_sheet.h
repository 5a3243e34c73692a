#pragma once

#include <QString>

#include "widgets/theme/theme.h"

class QWidget;

namespace roofwalk {

constexpr int kScrollBarWidth = 10;  // pixels

QString styleSheetOf(const Theme& colors);

// Gives a widget one of the looks that the sheet names, such as "card" or "primary".
void setLook(QWidget* widget, const char* look);

}  // namespace roofwalk
