#pragma once

#include "model/document.h"

namespace roofwalk {

// With $ROOFWALK_EDITOR, such as "code --goto {file}:{line}", else the desktop's choice.
void openInEditor(Document& document, const QString& file, std::int64_t line);

}  // namespace roofwalk
