#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace roofwalk {

// A path as it appears in messages: valid UTF-8, in quotes.
std::string quotedPath(const std::filesystem::path& path);

// A whole small file, without its byte-order mark. Throws Error naming the file and the cause.
// Reading stops soon after `enoughBytes`, for a caller that refuses a longer file.
std::string readTextFile(const std::filesystem::path& path, std::size_t enoughBytes = SIZE_MAX);

}  // namespace roofwalk
