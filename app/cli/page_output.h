#pragma once

#include <filesystem>
#include <functional>

#include "app/cli/command.h"

// What `compare` and `ranks` share: both give one page, on the terminal or as a file.
namespace roofwalk::cli {

struct PageOptions {
    std::string file;
    bool force = false;
    std::optional<std::int64_t> top;
};

std::vector<Option> pageOptions(PageOptions& options);
// Throws UsageError for a --top below 1.
std::size_t mostRowsFrom(const PageOptions& options);

struct PageForms {
    std::function<std::string()> markdown;
    std::function<std::string()> html;
};

// Writes the file, if one is asked for, in the form that its name calls for.
void savePage(const PageForms& forms, const PageOptions& options,
              std::vector<std::filesystem::path> inputs);

}  // namespace roofwalk::cli
