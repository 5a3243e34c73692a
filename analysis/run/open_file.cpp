#include "analysis/run/open_file.h"

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/resources.h"
#include "analysis/base/unicode.h"
#include "analysis/bundle/read_bundle.h"
#include "analysis/import/read_trace.h"
#include "analysis/profile/build_profile.h"
#include "analysis/profile/graph_capture.h"

namespace roofwalk {
namespace {

constexpr std::string_view kSampleName = "sample.json.gz";

Profile openTrace(const Source& source, const Rules& rules, const Job& job) {
    Trace trace = source.path.empty() ? readTraceBytes(resource(kSampleName), job)
                                      : readTrace(source.path, job);
    if (source.capture.empty())
        return buildProfile(std::move(trace), rules, job, nullptr, source.steps);
    const Capture capture{inputName(source.capture), readTrace(source.capture, job)};
    return buildProfile(std::move(trace), rules, job, &capture, source.steps);
}

Profile openBundle(const Source& source, const Rules& rules, const Job& job) {
    if (!source.capture.empty())
        throw UsageError("A capture cannot be attached to a bundle, which has no graph launches.");
    if (source.steps != StepChoice{})
        throw UsageError("A bundle has no launches to divide into steps.");
    return readBundle(source.path, rules, job);
}

}  // namespace

std::string inputName(const std::filesystem::path& path) {
    if (path.empty()) return std::string(kSampleName);
    if (path == "-") return "standard input";
    std::error_code ignored;
    const std::filesystem::path whole = std::filesystem::absolute(path, ignored).lexically_normal();
    return validUtf8((whole.has_filename() ? whole : whole.parent_path()).filename().string());
}

Profile openFile(const Source& source, const Rules& rules, const Job& job) {
    try {
        Profile profile =
            (bundleFolderOf(source.path) ? openBundle : openTrace)(source, rules, job);
        profile.name = inputName(source.path);
        return profile;
    } catch (const std::bad_alloc&) {
        throw Error(fmt::format("There is not enough memory to open {}.", quotedPath(source.path)));
    }
}

}  // namespace roofwalk
