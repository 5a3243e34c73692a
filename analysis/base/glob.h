#pragma once

#include <string_view>

namespace roofwalk {

// Whether all of `text` fits `pattern`, in which * stands for any run of characters.
bool matchesGlob(std::string_view pattern, std::string_view text);

}  // namespace roofwalk
