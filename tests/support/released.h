#pragma once

#include <filesystem>

namespace roofwalk::test {

// A file or folder as the first release stored it. Copy it before writing there.
inline std::filesystem::path releasedFile(const std::filesystem::path& name) {
    return std::filesystem::path(ROOFWALK_TESTS_DIR) / "released/format-1" / name;
}

inline std::filesystem::path sampleFile() {
    return std::filesystem::path(ROOFWALK_TESTS_DIR).parent_path() / "resources/sample.json.gz";
}

}  // namespace roofwalk::test
