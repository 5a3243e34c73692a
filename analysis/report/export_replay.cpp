#include "analysis/report/export_replay.h"

#include <fmt/format.h>

#include "analysis/base/resources.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/profile/kernel_sources.h"
#include "analysis/replay/replay_script.h"
#include "analysis/report/json/replay_case.h"
#include "analysis/report/kernel_files.h"
#include "analysis/report/ownership.h"
#include "analysis/report/pages/pages.h"
#include "analysis/report/render/markdown.h"
#include "analysis/report/write_files.h"

namespace roofwalk {
namespace {

// The Triton kernel of a plan. All is empty for a plan without one.
struct ReplayedKernel {
    std::vector<std::string> ids;  // its own, then its op's
    std::optional<TritonSource> source;
    std::string missingSource;
};

ReplayedKernel replayedKernelOf(const Profile& profile, const ReplayPlan& plan,
                                const std::filesystem::path& sourceDir) {
    if (plan.kind != "triton") return {};
    const auto query = tritonSourceQuery(profile, plan.calls.front().path);
    SourcePlaces places = profile.sourcePlaces;
    if (!sourceDir.empty()) places.sourceDir = sourceDir;
    const std::string& groupId = profile.groups[plan.calls.front().group].id;
    ReplayedKernel kernel{{kernelIdOf(query, groupId), groupId}, findTritonSource(query, places)};
    if (kernel.source) return kernel;
    kernel.missingSource =
        profile.groups[plan.calls.front().group].wrapsTriton
            ? fmt::format(
                  "Run replay.py with --import and the module that defines {}, or fetch that file.",
                  query.op)
            : whichSourceToFetch(query);
    return kernel;
}

// Writes kernel.py and baseline.py, or removes them, but leaves the user's own.
FolderUpdate kernelFilesUpdate(const std::filesystem::path& folder, const ReplayedKernel& kernel) {
    FolderUpdate update;
    std::error_code ignored;
    if (!kernel.source) {
        if (authorshipOf(folder / kKernelFile) == Authorship::Ours)
            update.outdated.emplace_back(kKernelFile);
    } else if (!std::filesystem::equivalent(kernel.source->file, folder / kKernelFile, ignored)) {
        update.files.push_back({kKernelFile, withKernelLine(kernel.source->code, kernel.ids[0])});
    }
    const Authorship baseline = authorshipOf(folder / kBaselineFile);
    if (!kernel.ids.empty() && (baseline == Authorship::Absent || baseline == Authorship::Ours)) {
        update.files.push_back(
            {kBaselineFile, withKernelLine(resource("replay/baseline.py"), kernel.ids[0])});
    }
    return update;
}

std::vector<LeftoverFile> leftoversAfter(const FolderUpdate& update,
                                         const std::filesystem::path& folder,
                                         const ReplayedKernel& kernel) {
    std::vector<LeftoverFile> leftovers;
    for (const std::filesystem::path name : {kKernelFile, kBaselineFile}) {
        if (std::ranges::count(update.files, name, &OutputFile::name) > 0 ||
            std::ranges::count(update.outdated, name) > 0) {
            continue;
        }
        if (auto file = leftoverIn(folder, name.string(), kernel.ids))
            leftovers.push_back(std::move(*file));
    }
    return leftovers;
}

std::string leftoversWarning(const std::vector<LeftoverFile>& leftovers) {
    if (leftovers.empty()) return {};
    std::vector<std::string> names;
    for (const LeftoverFile& file : leftovers) names.push_back(file.name);
    return fmt::format(
        "The folder holds another kernel's {}, and replay.py will not run until you move or "
        "replace {}.",
        listInWords(names), names.size() == 1 ? "it" : "them");
}

}  // namespace

ReplayFolder exportReplay(const Breakdown& breakdown, const ReplayPlan& plan,
                          const std::filesystem::path& folder, const ReplayOptions& options) {
    const ReplayedKernel kernel = replayedKernelOf(*breakdown.profile, plan, options.sourceDir);
    ReplayFolder written{.missingSource = kernel.missingSource};
    WriteOptions how{options.inputs, options.force};
    if (kernel.source) {
        written.kernelSource = std::filesystem::absolute(kernel.source->file);
        how.inputs.push_back(kernel.source->file);
    }
    const auto planUpdate = [&] {
        FolderUpdate update = kernelFilesUpdate(folder, kernel);
        // An op's replay uses neither file, but its case remembers whose they are.
        const std::vector<LeftoverFile> leftovers = leftoversAfter(update, folder, kernel);
        if (plan.kind == "triton") written.leftovers = leftoversWarning(leftovers);
        update.files.insert(
            update.files.begin(),
            {{"README.md", renderMarkdown(replayPage(breakdown, plan, written))},
             {"replay.py", replayScript()},
             {"case.json", replayCaseJson(breakdown, plan, kernel.source, leftovers)}});
        return update;
    };
    written.files = updateFolder(folder, planUpdate, how);
    return written;
}

}  // namespace roofwalk
