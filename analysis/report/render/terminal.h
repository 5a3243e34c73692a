#pragma once

#include <string>

#include "analysis/report/blocks.h"

namespace roofwalk {

struct TerminalLook {
    std::size_t width = 100;  // characters
    bool color = false;
};

// Wrapped and aligned text, in which nothing can steer the terminal. Blank lines stand between
// the outermost blocks and above headings. Links and images are left out.
std::string renderTerminal(const doc::Blocks& blocks, const TerminalLook& look = {});

}  // namespace roofwalk
