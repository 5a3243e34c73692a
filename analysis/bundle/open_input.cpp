#include "analysis/bundle/open_input.h"

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/resources.h"
#include "analysis/base/text.h"
#include "analysis/bundle/read_bundle.h"
#include "analysis/import/read_trace.h"
#include "analysis/profile/build_profile.h"
#include "analysis/profile/graph_capture.h"

namespace roofwalk {

std::string inputName(const std::filesystem::path& path) {
    if (path == "-") return "standard input";
    std::error_code ignored;
    const std::filesystem::path whole = std::filesystem::absolute(path, ignored).lexically_normal();
    return validUtf8((whole.has_filename() ? whole : whole.parent_path()).filename().string());
}

Profile profileOfTrace(Trace trace, const OpenOptions& options, const Job& job) {
    if (options.capture.empty()) return buildProfile(std::move(trace), options.rules, job);
    const Capture capture{inputName(options.capture), readTrace(options.capture, job)};
    return buildProfile(std::move(trace), options.rules, job, &capture);
}

Profile openInput(const std::filesystem::path& path, const OpenOptions& options, const Job& job) {
    try {
        Profile profile = bundleFolderOf(path) ? readBundle(path, options.rules, job)
                                               : profileOfTrace(readTrace(path, job), options, job);
        if (profile.bundle && !options.capture.empty()) {
            throw UsageError(
                "A capture cannot be attached to a bundle, which has no graph launches.");
        }
        profile.name = inputName(path);
        return profile;
    } catch (const std::bad_alloc&) {
        throw Error(fmt::format("There is not enough memory to open {}.", quotedPath(path)));
    }
}

std::shared_ptr<const Profile> openSample(const OpenOptions& options, const Job& job) {
    Profile profile = profileOfTrace(readTraceBytes(resource("sample.json.gz"), job), options, job);
    profile.name = "sample.json.gz";
    return std::make_shared<const Profile>(std::move(profile));
}

}  // namespace roofwalk
