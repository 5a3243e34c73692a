#include "analysis/report/kernel_files.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/json_fields.h"
#include "analysis/base/resources.h"
#include "analysis/base/text.h"
#include "analysis/report/ownership.h"

namespace roofwalk {
namespace {

constexpr std::string_view kKernelLineStart = "# Belongs to kernel ";

std::vector<std::string> kernelsNamedIn(std::string_view code) {
    std::vector<std::string> ids;
    for (const std::string_view line : split(code, '\n')) {
        if (line.starts_with(kKernelLineStart))
            ids.emplace_back(trim(line.substr(kKernelLineStart.size())));
    }
    return ids;
}

// A file that names no kernel belongs to the case beside it, unless that case found it there.
// A case of the first release has no kernel id, and its op's id stands in.
std::vector<std::string> kernelsImpliedBy(const nlohmann::json& lastCase, std::string_view name,
                                          std::string_view checksum) {
    const nlohmann::json& noted = field(field(lastCase, "leftovers"), name);
    if (textField(noted, "checksum") == checksum) return {textField(noted, "kernel_id")};
    const nlohmann::json& triton = field(lastCase, "triton");
    const nlohmann::json& calls = listField(lastCase, "calls");
    if (triton.is_null() || calls.empty()) return {};
    return {triton.contains("kernel_id") ? textField(triton, "kernel_id")
                                         : textField(calls.front(), "id")};
}

}  // namespace

std::string kernelIdOf(const TritonSourceQuery& query, std::string_view groupId) {
    std::string code = cacheFileName(query).string();
    if (code.empty() && isGeneratedKernel(query)) code = groupId;
    return checksumOf(query.kernel + '|' + code);
}

std::string withKernelLine(std::string_view code, std::string_view kernelId) {
    return fmt::format("{}{}\n\n{}{}\n", code, code.ends_with('\n') ? "" : "\n", kKernelLineStart,
                       kernelId);
}

std::optional<LeftoverFile> leftoverIn(const std::filesystem::path& folder, std::string_view name,
                                       const std::vector<std::string>& ids) {
    const std::string code = textIfReadable(folder / name);
    // The first release's blank baseline has no signature, and suits any kernel.
    if (code.empty() || code == resource("replay/baseline.py")) return std::nullopt;
    const std::string checksum = checksumOf(code);
    std::vector<std::string> owners = kernelsNamedIn(code);
    if (owners.empty()) {
        const std::string lastCase = textIfReadable(folder / "case.json");
        owners = kernelsImpliedBy(nlohmann::json::parse(lastCase, nullptr, false), name, checksum);
    }
    if (owners.empty() || std::ranges::find_first_of(owners, ids) != owners.end())
        return std::nullopt;
    return LeftoverFile{std::string(name), owners.front(), checksum};
}

}  // namespace roofwalk
