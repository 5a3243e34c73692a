#pragma once

#include <span>

#include "widgets/common/document_view.h"

namespace roofwalk {

// Which panels stand round a view until the user chooses others.
enum class Company : std::uint8_t {
    None,
    InspectorIfWide,  // on a laptop, the view needs the whole width
    Inspector,
    AllPanels,
};

// A tab in the middle of the window.
struct ViewEntry {
    const char* name;  // for --view and Document::showView, and the widget's object name
    const char* title;
    DocumentView* (*make)(Document& document);
    Company company;
};

// In the order of the tabs, which is also that of their digit keys.
std::span<const ViewEntry> viewList();
QKeyCombination viewKey(std::size_t row);

}  // namespace roofwalk
