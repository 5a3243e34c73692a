#pragma once

#include "analysis/trace/facts.h"

namespace roofwalk {

// From a copy's name, which is all that a bundle keeps of it: "Memcpy HtoD (Pageable -> Device)".
Copy copyNamed(std::string_view name);

}  // namespace roofwalk
