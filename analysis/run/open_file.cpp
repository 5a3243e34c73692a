#include "analysis/run/open_file.h"

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/resources.h"
#include "analysis/base/unicode.h"
#include "analysis/bundle/read_bundle.h"
#include "analysis/import/read_trace.h"
#include "analysis/profile/build_profile.h"
#include "analysis/run/capture_files.h"

namespace roofwalk {
namespace {

constexpr std::string_view kSampleName = "sample.json.gz";

Trace traceOf(const Source& source, const Job& job) {
    return source.path.empty() ? readTraceBytes(resource(kSampleName), job)
                               : readTrace(source.path, job);
}

bool launchesGraphs(const Trace& trace) {
    const RuntimeRoles roles(trace);
    return std::ranges::any_of(trace.threads, [&](const Thread& thread) {
        return std::ranges::any_of(thread.runtime.name, [&](StringId name) {
            return roles[name] == RuntimeRole::GraphLaunch;
        });
    });
}

Profile openWithCapture(Trace trace, const std::filesystem::path& path, const Source& source,
                        const Rules& rules, const Job& job) {
    Capture capture = captureAt(path, trace.rank, job);
    capture.wasFound = source.capture.empty();
    return buildProfile(std::move(trace), rules, job, &capture, source.steps);
}

Profile openTrace(Trace trace, const Source& source, const Rules& rules, const Job& job) {
    if (!source.capture.empty() && source.capture != kNoCapture)
        return openWithCapture(std::move(trace), source.capture, source, rules, job);
    const std::filesystem::path found = source.capture.empty() ? captureBeside(source.path) : "";
    if (found.empty() || !launchesGraphs(trace))
        return buildProfile(std::move(trace), rules, job, nullptr, source.steps);
    try {
        return openWithCapture(std::move(trace), found, source, rules, job);
    } catch (const UsageError&) {
        throw;
    } catch (const Error& error) {
        // Nobody asked for that capture, so the trace must open without it.
        Profile profile = buildProfile(traceOf(source, job), rules, job, nullptr, source.steps);
        profile.warnings.push_back(
            {"capture-unused",
             fmt::format("A capture beside the trace is not used. {}", error.what())});
        return profile;
    }
}

Profile openBundle(const Source& source, const Rules& rules, const Job& job) {
    if (!source.capture.empty() && source.capture != kNoCapture)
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

Profile openFile(const Source& source, const Rules& rules, const Job& job,
                 std::optional<Trace> read) {
    try {
        if (!read && !bundleFolderOf(source.path)) read = traceOf(source, job);
        Profile profile =
            read ? openTrace(std::move(*read), source, rules, job) : openBundle(source, rules, job);
        profile.name = inputName(source.path);
        return profile;
    } catch (const std::bad_alloc&) {
        throw Error(fmt::format("There is not enough memory to open {}.", quotedPath(source.path)));
    }
}

}  // namespace roofwalk
