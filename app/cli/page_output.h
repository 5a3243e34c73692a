#pragma once

#include <filesystem>

#include "app/cli/command.h"

// What `compare` and `ranks` share: both give one page, on the terminal or as a markdown file.
namespace roofwalk::cli {

struct PageOptions {
    std::string file;
    bool force = false;
    std::optional<std::int64_t> top;
};

// `forms` ends the help of -o.
std::vector<Option> pageOptions(PageOptions& options, const std::string& forms = "markdown");
// Throws UsageError for a --top below 1.
std::size_t mostRowsFrom(const PageOptions& options);

// Writes the markdown file, if one is asked for.
void savePage(const std::string& markdown, const PageOptions& options,
              std::vector<std::filesystem::path> inputs);

}  // namespace roofwalk::cli
