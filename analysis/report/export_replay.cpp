#include "analysis/report/export_replay.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/resources.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/replay/replay_script.h"
#include "analysis/report/json/replay_case.h"
#include "analysis/report/kernel_files.h"
#include "analysis/report/markdown/markdown.h"
#include "analysis/report/ownership.h"
#include "analysis/report/write_files.h"

namespace roofwalk {
namespace {

std::string replayedCallsTable(const Profile& profile, const ReplayPlan& plan) {
    md::Table table({{"Op"}, {"Inputs"}, {"Traced time", md::Table::Right}});
    for (const ReplayedCall& call : plan.calls) {
        const OpGroup& group = profile.groups[call.group];
        table.add({md::code(group.name), md::code(shapeText(group.args)), formatTime(call.time)});
    }
    return table.block();
}

std::string kernelArgumentsTable(const OpArgs& args) {
    md::Table table({{"Argument", md::Table::Right}, {"Value"}});
    for (std::size_t slot = 0; slot < args.slots.size(); ++slot) {
        const Tensor* tensor = args.tensor(slot);
        table.add({std::to_string(slot),
                   md::code(tensor ? tensorText(*tensor) : args.slots[slot].value)});
    }
    return table.block();
}

std::string whatTheReplayDoes(const ReplayPlan& plan) {
    if (plan.kind == "op") {
        return "It builds inputs of the traced shapes, strides and dtypes, times the op with a "
               "cold "
               "cache, and prints its rates beside the trace's.";
    }
    if (plan.kind == "triton") {
        return "It sweeps the tile sizes, warps and stages of `kernel.py`, checks each result, and "
               "ranks them against the traced configuration. It then times the same work in "
               "PyTorch ops: those in `baseline.py` if you fill it in, else those that Inductor "
               "says it fused. It needs Triton.";
    }
    return "It runs the ops above and the fused op that should replace them, checks that the two "
           "agree, and prints the speed-up.";
}

std::string replayReadme(const Breakdown& breakdown, const ReplayPlan& plan,
                         const ReplayFolder& facts) {
    const Profile& profile = *breakdown.profile;
    const std::string gpu = breakdown.gpu ? ", on " + md::text(breakdown.gpu->name) : "";
    std::string page = md::heading(1, "Replay: " + md::code(plan.title)) +
                       md::paragraph(fmt::format("From {}{}.", md::code(profile.name), gpu)) +
                       replayedCallsTable(profile, plan);
    if (!facts.kernelSource.empty()) {
        page += md::paragraph("`kernel.py` was taken from " +
                              md::code(validUtf8(facts.kernelSource.string())) + ".");
    }
    if (!facts.missingSource.empty()) {
        page += md::paragraph("**The kernel's source is missing.** " +
                              md::text(facts.missingSource) + " Save it here as `kernel.py`.");
    }
    if (!facts.leftovers.empty())
        page += md::paragraph("**Warning:** " + md::text(facts.leftovers));
    page += md::paragraph("Copy this folder to a machine with PyTorch 2.5 or newer, and run:") +
            md::codeBlock({"python replay.py                        # on the GPU",
                           "python replay.py --json                 # the same, for programs",
                           "python replay.py --device cpu --shrink  # to try it without one"}) +
            md::paragraph(whatTheReplayDoes(plan));
    if (plan.kind == "triton")
        page += kernelArgumentsTable(profile.groups[plan.calls[0].group].args);
    return page + md::paragraph(
                      "Values are random, as a trace does not record them. Edit "
                      "`case.json` to try other shapes.");
}

// The Triton kernel of a plan. All is empty for a plan without one.
struct ReplayedKernel {
    std::vector<std::string> ids;  // its own, then its op's
    std::optional<TritonSource> source;
    std::string missingSource;
};

ReplayedKernel replayedKernelOf(const Profile& profile, const ReplayPlan& plan,
                                const std::filesystem::path& sourceDir) {
    if (plan.kind != "triton") return {};
    const auto query = tritonSourceQuery(profile, plan.calls.front().path, sourceDir);
    const std::string& groupId = profile.groups[plan.calls.front().group].id;
    ReplayedKernel kernel{{kernelIdOf(query, groupId), groupId}, findTritonSource(query)};
    if (!kernel.source) kernel.missingSource = whichSourceToFetch(query);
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
            {{"README.md", replayReadme(breakdown, plan, written)},
             {"replay.py", replayScript()},
             {"case.json", replayCaseJson(breakdown, plan, kernel.source, leftovers)}});
        return update;
    };
    written.files = updateFolder(folder, planUpdate, how);
    return written;
}

}  // namespace roofwalk
