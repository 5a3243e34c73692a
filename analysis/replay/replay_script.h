#pragma once

#include <string>

namespace roofwalk {

// The text of replay.py. It is one file so that it travels well, and is joined from the modules in
// resources/replay/parts/, whose imports must each fit on one line.
std::string replayScript();

}  // namespace roofwalk
