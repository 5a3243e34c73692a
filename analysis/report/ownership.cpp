#include "analysis/report/ownership.h"

#include <optional>
#include <utility>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/hash.h"
#include "analysis/base/text.h"
#include "analysis/report/unsigned_files.h"

namespace roofwalk {
namespace {

constexpr std::string_view kSignatureStart = "<!-- Written by Roofwalk; checksum ";
constexpr std::string_view kChecksumName = "roofwalk_checksum";
constexpr std::size_t kChecksumDigits = 16;

std::string signatureCommentFor(std::string_view content) {
    return fmt::format("{}{} -->", kSignatureStart, checksumOf(content));
}

std::string withSignatureComment(std::string content) {
    return content += signatureCommentFor(content) + '\n';
}

// In every row, so that the table stays rectangular and the column has no gaps.
std::string withChecksumColumn(std::string_view csv, std::string_view checksum) {
    std::string result;
    std::string_view cell = kChecksumName;
    bool isQuoted = false;
    for (const char c : csv) {
        if (c == '"') isQuoted = !isQuoted;
        if (c == '\n' && !isQuoted) result.append(",").append(std::exchange(cell, checksum));
        result += c;
    }
    return result;
}

// Not at the top of every file: other programs take each member of a tree file for an op.
std::string withChecksumMember(std::string_view json, std::string_view checksum) {
    const std::size_t at = json.find("\"roofwalk\":");
    if (at == std::string_view::npos) return std::string(json);
    const std::size_t indent = json.find_last_not_of(" \n", at - 1) + 1;
    return fmt::format("{}\"{}\": \"{}\",{}", json.substr(0, at), kChecksumName, checksum,
                       json.substr(indent));
}

// The checksum of a CSV or JSON file is that of the file with the checksum left blank.
bool holdsItsOwnChecksum(std::string_view text, std::string_view checksum) {
    if (checksum.size() != kChecksumDigits) return false;
    std::string blanked;
    for (std::size_t at = 0; (at = text.find(checksum)) != std::string_view::npos;) {
        blanked += text.substr(0, at);
        text.remove_prefix(at + checksum.size());
    }
    return checksumOf(blanked.append(text)) == checksum;
}

// Nothing for text without a signature.
std::optional<bool> isSignatureIntact(std::string_view text, FileKind named) {
    const std::size_t comment = text.rfind(kSignatureStart);
    if (comment != std::string_view::npos &&
        trim(text.substr(comment)) == signatureCommentFor(text.substr(0, comment))) {
        return true;
    }
    if (named == FileKind::Csv && contains(text, kChecksumName))
        return holdsItsOwnChecksum(text, trim(text.substr(text.rfind(',') + 1)));
    const std::string member = fmt::format("\"{}\": \"", kChecksumName);
    if (named == FileKind::Json && contains(text, member)) {
        return holdsItsOwnChecksum(text,
                                   text.substr(text.find(member) + member.size(), kChecksumDigits));
    }
    return comment == std::string_view::npos ? std::nullopt : std::optional(false);
}

}  // namespace

std::string checksumOf(std::string_view text) {
    std::string plain(trim(text));
    std::erase(plain, '\r');
    return fmt::format("{:0{}x}", stableHash(plain), kChecksumDigits);
}

std::string withSignature(FileKind kind, std::string content) {
    switch (kind) {
    case FileKind::Markdown:
    case FileKind::Html:
    case FileKind::Svg: return withSignatureComment(std::move(content));
    case FileKind::Python:
        return withSignatureComment(content + (content.ends_with('\n') ? "\n# " : "\n\n# "));
    case FileKind::Csv:
        return withChecksumColumn(content, checksumOf(withChecksumColumn(content, "")));
    case FileKind::Json:
        return withChecksumMember(content, checksumOf(withChecksumMember(content, "")));
    default: return content;
    }
}

Authorship authorshipOf(const std::filesystem::path& path, std::string_view successor) {
    std::error_code ignored;
    const std::filesystem::file_status status = std::filesystem::symlink_status(path, ignored);
    if (!std::filesystem::exists(status)) return Authorship::Absent;
    if (!std::filesystem::is_regular_file(status)) return Authorship::Foreign;
    const std::string text = textIfReadable(path);
    const std::optional<bool> isIntact = isSignatureIntact(text, kindNamedBy(path));
    if (!isIntact) return authorshipOfUnsigned(path, text, successor);
    return *isIntact ? Authorship::Ours : Authorship::Edited;
}

std::string textIfReadable(const std::filesystem::path& path) {
    std::error_code ignored;
    try {
        return std::filesystem::is_regular_file(path, ignored) ? readTextFile(path) : "";
    } catch (const Error&) {
        return {};
    }
}

}  // namespace roofwalk
