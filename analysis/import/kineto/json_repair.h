#pragma once

#include <string>
#include <string_view>

#include "analysis/import/stream/defects.h"

namespace roofwalk {

enum class RepairOutcome : std::uint8_t { Complete, CutShort, Hopeless };

struct Repair {
    RepairOutcome outcome = RepairOutcome::Hopeless;
    std::size_t length = 0;  // of the damaged text
    std::string json;        // valid
    Defects defects;         // offsets count from the start of the text
};

// Reads the value that starts `text`, an event or a top-level member's value, mending what the
// profiler is known to write wrongly. Unless the outcome is CutShort, more text cannot change it.
// `atEnd` says that there is no more. Throws Unreadable beyond kMaxNesting.
Repair repairValue(std::string_view text, bool atEnd);

// Whether a string's escapes and UTF-8 need no repair.
bool isWellEncoded(std::string_view content);

}  // namespace roofwalk
