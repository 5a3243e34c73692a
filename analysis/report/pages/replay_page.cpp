#include "analysis/base/format.h"
#include "analysis/report/export_replay.h"
#include "analysis/report/pages/pages.h"

namespace roofwalk {
namespace {

doc::Blocks replayedCallsTable(const Profile& profile, const ReplayPlan& plan) {
    doc::Table table{{{"Op"}, {"Inputs"}, {"Traced time", doc::Column::Number}}};
    for (const ReplayedCall& call : plan.calls) {
        const OpGroup& group = profile.groups[call.group];
        table.rows.push_back(
            {code(group.name), code(shapeText(group.args)), formatTime(call.time)});
    }
    return doc::table(table);
}

doc::Blocks kernelArgumentsTable(const OpArgs& args) {
    doc::Table table{{{"Argument", doc::Column::Number}, {"Value"}}};
    for (std::size_t slot = 0; slot < args.slots.size(); ++slot) {
        const Tensor* tensor = args.tensor(slot);
        table.rows.push_back(
            {std::to_string(slot), code(tensor ? tensorText(*tensor) : args.slots[slot].value)});
    }
    return doc::table(table);
}

doc::Blocks kernelFileNotes(const ReplayFolder& folder) {
    doc::Blocks notes;
    if (!folder.kernelSource.empty())
        notes +=
            doc::paragraph(prose("`kernel.py` was taken from `{}`.", folder.kernelSource.string()));
    if (!folder.missingSource.empty()) {
        notes += doc::sentences({strong("The kernel's source is missing."), folder.missingSource,
                                 prose("Save it here as `kernel.py`.")});
    }
    if (!folder.leftovers.empty()) notes += doc::sentences({strong("Warning:"), folder.leftovers});
    return notes;
}

std::string_view whatTheReplayDoes(const Profile& profile, const ReplayPlan& plan) {
    if (profile.groups[plan.calls.front().group].wrapsTriton) {
        return "It calls the op, which `kernel.py` or a module named with `--import` must define, "
               "and sweeps the tile sizes, warps and stages of its longest Triton kernel. It "
               "checks each result, and then times `baseline.py` if you fill it in. It needs "
               "Triton.";
    }
    if (plan.kind == "op") {
        return "It builds inputs of the traced shapes, strides and dtypes, times the op with a "
               "cold cache, and prints its rates beside the trace's.";
    }
    if (plan.kind == "triton") {
        return "It sweeps the tile sizes, warps and stages of `kernel.py`, checks each result, and "
               "ranks them against the traced configuration. It then times the same work in "
               "PyTorch ops: those in `baseline.py` if you fill it in, else the original ops that "
               "Inductor fused, where they can be put back together. It needs Triton.";
    }
    return "It runs the ops above and the fused op that should replace them, checks that the two "
           "agree, and prints the speed-up.";
}

}  // namespace

doc::Blocks replayPage(const Breakdown& breakdown, const ReplayPlan& plan,
                       const ReplayFolder& folder) {
    const Profile& profile = *breakdown.profile;
    doc::Blocks body =
        doc::paragraph(prose("From `{}`{}.", profile.name,
                             breakdown.gpu ? ", on " + breakdown.gpu->name : "")) +
        replayedCallsTable(profile, plan) + kernelFileNotes(folder) +
        doc::paragraph("Copy this folder to a machine with PyTorch 2.5 or newer, and run:") +
        doc::codeLines({"python replay.py                        # on the GPU",
                        "python replay.py --json                 # the same, for programs",
                        "python replay.py --device cpu --shrink  # to try it without one"}) +
        doc::paragraph(prose(whatTheReplayDoes(profile, plan)));
    if (plan.kind == "triton")
        body += kernelArgumentsTable(profile.groups[plan.calls[0].group].args);
    body +=
        doc::paragraph(prose("Values are random, as a trace does not record them. Edit `case.json` "
                             "to try other shapes."));
    return doc::section(prose("Replay: `{}`", plan.title), body);
}

}  // namespace roofwalk
