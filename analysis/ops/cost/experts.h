#pragma once

#include <string_view>

namespace roofwalk {

// Whether a kernel of a mixture of experts multiplies, and does not route, scatter or gather.
bool isExpertGemm(std::string_view kernel);

}  // namespace roofwalk
