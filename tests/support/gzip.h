#pragma once

#include <string>
#include <string_view>

namespace roofwalk::test {

// One gzip member. Members can be joined to make a longer file.
std::string gzipped(std::string_view text);
// One zstd frame, with a checksum. Frames can be joined too.
std::string zstdPacked(std::string_view text);

}  // namespace roofwalk::test
