#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace roofwalk {

// For content that turned out not to be a trace: what its first bytes show it to be, and what to
// do instead, as the end of a sentence that names the file.
std::optional<std::string> explainForeignFormat(std::string_view head);

}  // namespace roofwalk
