#pragma once

#include <QWidget>

#include "model/document.h"

namespace roofwalk {

// Opens a dialog of every note and dismissal, those without a subject first, where each can be
// read, edited or deleted.
void showNoteList(QWidget* parent, Document& document);

}  // namespace roofwalk
