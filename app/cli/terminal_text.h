#pragma once

#include <string_view>

#include "app/cli/command.h"

namespace roofwalk::cli {

std::string bold(const Console& console, std::string_view text);

// Prints `text` wrapped to the console's width. `lead` starts the first line, and the rest are
// indented to match.
void printWrapped(const Console& console, std::string_view lead, std::string_view text);

// "█████▌", `cells` wide at a fraction of 1.
std::string bar(double fraction, int cells);

struct TextTable {
    std::string alignment;  // 'l' or 'r' for each column
    std::vector<std::string> header;
    std::vector<std::vector<std::string>> rows;
};
void printTable(const Console& console, const TextTable& table);

}  // namespace roofwalk::cli
