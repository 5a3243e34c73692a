#include "analysis/saved/reopen.h"

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/query/window.h"
#include "analysis/run/open_run.h"

namespace roofwalk {
namespace {

bool isGone(const std::filesystem::path& path) {
    std::error_code ignored;
    return !path.empty() && !std::filesystem::exists(path, ignored);
}

void warnLeftOut(ReopenedRun& run, std::string_view what, std::string_view why) {
    run.warnings.push_back(
        {"saved-left-out", fmt::format("The saved {} is left out. {}", what, why)});
}

void dropMissingFiles(ReopenedRun& run, Source& source) {
    const auto dropIfGone = [&](std::filesystem::path& path, std::string_view what) {
        if (path != kNoCapture && isGone(path))
            warnLeftOut(run, what, quotedPath(std::exchange(path, {})) + " is not there.");
    };
    dropIfGone(source.rulesFile, "rules file");
    dropIfGone(source.capture, "capture");
    dropIfGone(source.sourceDir, "Triton source");
}

void dropMissingFiles(ReopenedRun& run) {
    SavedRun& saved = run.saved;
    dropMissingFiles(run, saved.source);
    if (saved.baseline && isGone(saved.baseline->path)) {
        warnLeftOut(run, "comparison", quotedPath(saved.baseline->path) + " is not there.");
        saved.baseline.reset();
    }
    if (ReopenedRun saidAlready; saved.baseline) dropMissingFiles(saidAlready, *saved.baseline);
    std::optional<GpuSpec>& gpu = saved.query.gpu;
    if (gpu && isGone(gpu->file)) gpu->file.clear();  // its peaks were saved
    if (gpu && gpu->bandwidth == 0) {
        warnLeftOut(run, "GPU", fmt::format("This Roofwalk knows none called '{}'.", gpu->name));
        gpu.reset();
    }
}

// A refusal does not say which choice it is of, so they are given up in turn.
void openWithWhatStillApplies(ReopenedRun& run, const Job& job) {
    Source& source = run.saved.source;
    Source anyRank = source, anySteps = source;
    anyRank.rank.reset();
    anySteps.steps = {};
    const Source plain{
        .path = source.path, .rulesFile = source.rulesFile, .sourceDir = source.sourceDir};
    std::vector<Source> tried;
    std::string refusal;
    for (const auto& [attempt, without] :
         {std::pair{source, ""}, std::pair{anyRank, "rank"}, std::pair{anySteps, "choice of steps"},
          std::pair{plain, "choice of rank, steps or capture"}}) {
        if (std::ranges::count(tried, attempt) > 0) continue;
        try {
            run.profile = openRun(tried.emplace_back(attempt), job);
        } catch (const UsageError& error) {
            if (refusal.empty()) refusal = error.what();
            continue;
        }
        if (!refusal.empty()) warnLeftOut(run, without, refusal);
        source = attempt;
        return;
    }
    throw UsageError(refusal);
}

void dropMissingWindow(ReopenedRun& run) {
    Window& window = run.saved.query.window;
    const auto applies = [&](const Window& part, std::string_view what) {
        try {
            if (part != Window{}) callsIn(*run.profile, part);
            return true;
        } catch (const UsageError& error) {
            warnLeftOut(run, what, error.what());
            return false;
        }
    };
    if (!applies({.steps = window.steps, .warmOnly = window.warmOnly}, "range of steps"))
        window = {.range = window.range, .device = window.device};
    if (!applies({.device = window.device}, "device")) window.device.reset();
    if (window.range && overlap(*window.range, run.profile->trace.extent) == Nanos{}) {
        warnLeftOut(run, "range of time", "It lies outside this recording.");
        window.range.reset();
    }
}

}  // namespace

SavedRun withOptions(SavedRun saved, const Source& source, const Query& query) {
    const auto take = []<typename Part>(Part& part, const Part& given) {
        if (given != Part{}) part = given;
    };
    take(saved.source.path, source.path);
    take(saved.source.rulesFile, source.rulesFile);
    take(saved.source.capture, source.capture);
    take(saved.source.steps, source.steps);
    take(saved.source.sourceDir, source.sourceDir);
    Window& window = saved.query.window;
    if (source.rank && std::exchange(saved.source.rank, source.rank) != source.rank) {
        // Each rank has its own trace, clock and device.
        saved.fingerprint.clear();
        window = {.steps = window.steps, .warmOnly = window.warmOnly};
    }
    if (query.window.steps || query.window.warmOnly)
        window = {.steps = query.window.steps,
                  .device = window.device,
                  .warmOnly = query.window.warmOnly};
    take(window.device, query.window.device);
    take(saved.query.filters, query.filters);
    take(saved.query.gpu, query.gpu);
    return saved;
}

std::optional<std::string> whyTraceIsMissing(const SavedRun& saved) {
    if (saved.source.path == "-" || !isGone(saved.source.path)) return std::nullopt;
    return fmt::format("The saved run's trace is neither at {} nor where it was when saved.",
                       quotedPath(saved.source.path));
}

ReopenedRun reopenRun(SavedRun saved, const Job& job) {
    if (const auto why = whyTraceIsMissing(saved)) throw Error(*why);
    ReopenedRun run{.saved = std::move(saved)};
    dropMissingFiles(run);
    openWithWhatStillApplies(run, job);
    dropMissingWindow(run);
    const std::string& fingerprint = run.saved.fingerprint;
    if (!fingerprint.empty() && fingerprint != fingerprintOf(*run.profile)) {
        run.warnings.insert(
            run.warnings.begin(),
            {"trace-changed", fmt::format("'{}' is no longer the {} that was saved.",
                                          run.profile->name, run.profile->noun())});
    }
    return run;
}

}  // namespace roofwalk
