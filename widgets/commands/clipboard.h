#pragma once

#include "model/document.h"

// Each copies, and says so in the status bar.
namespace roofwalk {

void copyText(Document& document, const QString& text, const QString& what);

// Copies what the focus is on: selected text or rows, else the selected ops' names.
void copyFocused(Document& document);
void copyCallStack(Document& document);
void copyKernelNames(Document& document);

}  // namespace roofwalk
