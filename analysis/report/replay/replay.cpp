#include "analysis/report/replay/replay.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/resources.h"
#include "analysis/report/markdown/markdown.h"
#include "analysis/report/ownership.h"
#include "analysis/report/replay/replay_case.h"
#include "analysis/report/replay/replay_script.h"
#include "analysis/report/write_files.h"

namespace roofwalk {
namespace {

// The signature goes in a comment, so that an edited file is not replaced unasked.
std::string signedPython(std::string_view code) {
    return withSignature(std::string(code) + (code.ends_with('\n') ? "\n# " : "\n\n# "));
}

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
                         const std::string& missingSource) {
    const Profile& profile = *breakdown.profile;
    const std::string gpu = breakdown.gpu ? ", on " + md::text(breakdown.gpu->name) : "";
    std::string page = md::heading(1, "Replay: " + md::code(plan.title)) +
                       md::paragraph(fmt::format("From {}{}.", md::code(profile.name), gpu)) +
                       replayedCallsTable(profile, plan);
    if (!missingSource.empty()) {
        page += md::paragraph("**The kernel's source is missing.** " + md::text(missingSource) +
                              " Save it here as `kernel.py`.");
    }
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

}  // namespace

ReplayFolder exportReplay(const Breakdown& breakdown, const ReplayPlan& plan,
                          const std::filesystem::path& folder, const ReplayOptions& options) {
    ReplayFolder written;
    std::optional<TritonSource> source;
    if (plan.kind == "triton") {
        const auto query =
            tritonSourceQuery(*breakdown.profile, plan.calls.front().path, options.sourceDir);
        source = findTritonSource(query);
        if (!source) written.missingSource = whichSourceToFetch(query);
    }
    std::vector<OutputFile> files{
        {folder / "README.md", withSignature(replayReadme(breakdown, plan, written.missingSource))},
        {folder / "replay.py", signedPython(replayScript())},
        {folder / "case.json", replayCaseJson(breakdown, plan, source)},
    };
    const std::filesystem::path kernel = folder / "kernel.py", baseline = folder / "baseline.py";
    std::vector<std::filesystem::path> stale;
    if (source) {
        files.push_back({kernel, signedPython(source->code)});
    } else if (authorshipOf(kernel) == Authorship::Ours) {
        stale.push_back(kernel);
    }
    if (plan.kind == "triton" && authorshipOf(baseline) == Authorship::Absent) {
        files.push_back({baseline, std::string(resource("replay/baseline.py"))});
    }
    for (const OutputFile& file : files) {
        if (!options.force) requireReplaceable(file.path);
        written.files.push_back(file.path);
    }
    writeFiles(files, stale);
    return written;
}

}  // namespace roofwalk
