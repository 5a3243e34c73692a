#include "analysis/import/stream/foreign_formats.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/import/read_trace.h"

namespace roofwalk {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
    std::string_view startsWith;
    std::string_view holds;
    std::string_view what;
    std::string_view advice;
};

constexpr std::string_view kUnpack = "unpack it first (only gzip and zstd are read directly)";
constexpr std::string_view kRecode = "save it as UTF-8";
constexpr std::string_view kRecord = "record with torch.profiler and export_chrome_trace() instead";
constexpr std::string_view kRecordOnRocm =
    "record with rocprofv3 --output-format rocpd or json instead";

// The first that fits wins.
constexpr std::array kForeignFormats = std::to_array<ForeignFormat>({
    {"\x28\xB5\x2F\xFD", "", "compressed twice", "run unzstd on it once"},
    {"\xFD\x37zXZ", "", "compressed with xz", kUnpack},
    {"BZh", "", "compressed with bzip2", kUnpack},
    {"\x04\x22\x4D\x18", "", "compressed with LZ4", kUnpack},
    {"PK\x03\x04", "", "a zip archive", kUnpack},
    {"7z\xBC\xAF", "", "a 7-Zip archive", kUnpack},
    {"\x1F\x8B", "", "gzipped twice", "run gunzip on it once"},
    {"", "\0ustar"sv, "a tar archive", "extract the trace from it first"},
    {"\xFF\xFE\0\0"sv, "", "UTF-32 text", kRecode},
    {"\0\0\xFE\xFF"sv, "", "UTF-32 text", kRecode},
    {"\xFF\xFE", "", "UTF-16 text", kRecode},
    {"\xFE\xFF", "", "UTF-16 text", kRecode},
    {"{\0\0\0"sv, "", "UTF-32 text", kRecode},
    {"{\0"sv, "", "UTF-16 text", kRecode},
    {"\0{"sv, "", "UTF-16 text", kRecode},
    {"NVR\0"sv, "", "an Nsight Compute report", "record with Nsight Systems instead"},
    {"", "\"rocprofiler-sdk-tool\"", "rocprofv3's JSON with something before it", "remove that"},
    {"", "\"BeginNs\"", "CSV from rocprof", kRecordOnRocm},
    {"", "\"Start_Timestamp\"", "CSV from rocprof", kRecordOnRocm},
    {"{", "\"nodes\"", "a PyTorch execution trace, which has no times",
     "open the profiler trace recorded beside it"},
    {"\x80", "segments", "a PyTorch memory snapshot, which has no times", kRecord},
    {"{", "\"segments\"", "a PyTorch memory snapshot, which has no times", kRecord},
    {"\x80", "", "a Python pickle, such as a memory snapshot", kRecord},
    {"", "/device:", "an XPlane profile from TensorFlow, JAX or XLA", kRecord},
    {"", "/host:", "an XPlane profile from TensorFlow, JAX or XLA", kRecord},
    {"version https://git-lfs", "", "a Git LFS pointer", "fetch the trace with git lfs pull"},
    {"<", "", "HTML or XML, perhaps a download's error page", "download the trace again"},
});

// A protobuf stream of packets starts with the tag of field 1, which is a line feed.
bool looksLikeProtobuf(std::string_view head) {
    return head.starts_with('\n') && std::ranges::any_of(head.substr(0, 64), [](char c) {
               return static_cast<unsigned char>(c) < ' ' && !isSpace(c);
           });
}

bool mayBeJson(std::string_view head) {
    const std::string_view text = trim(head.substr(head.starts_with("\uFEFF") ? 3 : 0));
    return text.empty() || text.starts_with('{') || text.starts_with('[');
}

}  // namespace

std::optional<std::string> explainForeignFormat(std::string_view head) {
    for (const ForeignFormat& format : kForeignFormats) {
        if (head.starts_with(format.startsWith) && contains(head, format.holds)) {
            return fmt::format("it is {}; {}", format.what, format.advice);
        }
    }
    if (looksLikeProtobuf(head)) {
        return "it is a Perfetto protobuf trace; open PyTorch's JSON, or rocprofv3's database or "
               "JSON, instead";
    }
    if (!mayBeJson(head)) return fmt::format("it is not a trace from {}", kProfilerNames);
    return std::nullopt;
}

}  // namespace roofwalk
