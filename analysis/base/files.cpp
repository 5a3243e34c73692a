#include "analysis/base/files.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {

std::string quotedPath(const std::filesystem::path& path) {
    return fmt::format("'{}'", validUtf8(path.string()));
}

std::string readTextFile(const std::filesystem::path& path, std::size_t enoughBytes) {
    const auto failure = [&](std::string_view cause) {
        return Error(fmt::format("Cannot read {}: {}.", quotedPath(path), cause));
    };
    const auto systemFailure = [&] {
        return failure(toLower(std::generic_category().message(errno)));
    };
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                               std::fclose);
    if (!file) throw systemFailure();
    std::string text;
    std::array<char, 1 << 16> block{};
    while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
        text.append(block.data(), size);
        if (text.size() > enoughBytes) break;
    }
    if (std::ferror(file.get())) throw systemFailure();
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        throw failure("it is UTF-16 text; save it as UTF-8");
    }
    if (text.starts_with("\uFEFF")) text.erase(0, 3);
    return text;
}

}  // namespace roofwalk
