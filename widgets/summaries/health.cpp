#include "widgets/summaries/health.h"

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "widgets/commands/choose_gpu.h"
#include "widgets/commands/choose_step.h"
#include "widgets/commands/files.h"

namespace roofwalk {
namespace {

RichText recordedLine(bool recorded, const Prose& option) {
    if (recorded) return rich::text("Recorded");
    return rich::text(option.empty() ? "Not from this profiler" : prose("Needs {}", option));
}

Prose stepSourceText(const Document& document) {
    switch (document.profile().stepSource) {
    case StepSource::Given: return "As many as you gave";
    case StepSource::Annotation: return prose("Each `{}`", document.source().steps.annotation);
    case StepSource::Profiler: return "Recorded";
    case StepSource::Serving: return "From the serving engine's marks";
    case StepSource::Inferred: return "Inferred";
    case StepSource::None: break;
    }
    return prose("Needs {}", document.profile().trace.recorder.steps);
}

}  // namespace

void showHealth(TextBlock& block, Document& document) {
    const Breakdown& breakdown = document.unsearched();
    const Profile& profile = document.profile();
    RichText content;
    for (const Warning& warning : breakdown.warnings) {
        content += rich::paragraph(rich::colored(rich::text(strong("Warning: ")), theme().warning) +
                                       rich::text(warning.message),
                                   content.empty() ? 0 : 6);
        if (profile.bundleFolder.empty() &&
            isOneOf(warning.kind, {"graph-replay", "no-shapes", "no-ops"})) {
            content += rich::paragraph(
                block.link(rich::text("Attach a capture or a twin…"),
                           [&block, &document] { askForCapture(block.window(), document); }),
                2);
        }
    }
    if (content.empty()) {
        content = rich::paragraph(rich::colored(rich::text("No warnings."), theme().good), 0);
    }

    rich::Facts facts;
    if (profile.trace.synthetic)
        facts.emplace_back("Origin", rich::text("Synthetic: made up, not recorded"));
    if (profile.supports(Capability::GpuWork)) {
        const RichText gpu =
            rich::text(breakdown.gpu ? breakdown.gpu->name : "Unknown: give its peaks…");
        facts.emplace_back(
            "GPU", block.link(gpu, [&block, &document] { askForPeaks(block.window(), document); }));
        const std::string coverage =
            formatPercent(share(breakdown.modelledTime, breakdown.total.time));
        facts.emplace_back("Roofline", block.link(rich::text("Covers " + coverage + " of GPU time"),
                                                  [&document] { document.showView("roofline"); }));
    }
    if (profile.capture) facts.emplace_back("Borrowed", rich::text(captureText(*profile.capture)));
    facts.emplace_back("Shapes", recordedLine(profile.supports(Capability::Shapes),
                                              profile.trace.recorder.shapes));
    facts.emplace_back("Python stacks", recordedLine(profile.supports(Capability::Stacks),
                                                     profile.trace.recorder.stacks));
    if (profile.supports(Capability::Timestamps)) {
        facts.emplace_back("Steps",
                           block.link(rich::text(stepSourceText(document)), [&block, &document] {
                               showStepChoiceMenu(block.window(), document);
                           }));
    }
    block.setContent(content + rich::facts(facts));
}

}  // namespace roofwalk
