#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "analysis/report/blocks.h"

namespace roofwalk {

// Where a link leads from the file being written. With no address, its label stays bare.
using AddressOf = std::function<std::string(const Link&)>;

// GitHub's markdown, in which no text can become markup.
std::string renderMarkdown(const doc::Blocks& blocks, const AddressOf& addressOf = {});

// GitHub's anchor for a heading of ASCII text, with its '#'.
std::string markdownAnchor(std::string_view heading);

}  // namespace roofwalk
