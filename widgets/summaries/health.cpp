#include "widgets/summaries/health.h"

#include "analysis/base/format.h"
#include "widgets/commands/choose_gpu.h"

namespace roofwalk {
namespace {

Html recordedLine(bool recorded, const char* yes, const char* no, const char* option) {
    if (recorded) return html::text(yes);
    return html::text(no) + html::muted(html::text(": ") + html::code(option));
}

}  // namespace

void showHealth(TextBlock& block, Document& document) {
    const Breakdown& breakdown = document.unsearched();
    const Profile& profile = document.profile();
    Html content;
    for (const Warning& warning : breakdown.warnings) {
        content +=
            html::paragraph(html::colored(html::strong(html::text("Warning: ")), theme().warning) +
                                html::text(warning.message),
                            content.empty() ? 0 : 6);
    }
    if (content.empty()) {
        content = html::paragraph(
            html::colored(html::text("No warnings: nothing is damaged or missing."), theme().good),
            0);
    }

    const bool hasShapes = std::ranges::any_of(
        profile.groups, [](const OpGroup& group) { return group.args.shapes == Shapes::Recorded; });
    html::Facts facts;
    if (profile.trace.synthetic)
        facts.emplace_back("Origin", html::text("Synthetic: made up, not recorded"));
    if (!profile.isCpuOnly()) {
        const Html gpu =
            html::text(breakdown.gpu ? breakdown.gpu->name : "Unknown: give its peaks…");
        facts.emplace_back(
            "GPU", block.link(gpu, [&block, &document] { askForPeaks(block.window(), document); }));
        const std::string coverage =
            formatPercent(share(breakdown.modelledTime, breakdown.total.time));
        facts.emplace_back("Roofline", block.link(html::text("Covers " + coverage + " of GPU time"),
                                                  [&document] { document.showView("roofline"); }));
    }
    facts.emplace_back("Shapes", recordedLine(hasShapes, "Recorded", "None", "record_shapes=True"));
    facts.emplace_back("Python stacks", recordedLine(profile.stacks.has(FrameKind::Python),
                                                     "Recorded", "None", "with_stack=True"));
    if (!profile.bundle) {
        facts.emplace_back("Steps",
                           recordedLine(!profile.steps.empty(), "Recorded", "None", "prof.step()"));
    }
    block.setContent(content + html::facts(facts));
}

}  // namespace roofwalk
