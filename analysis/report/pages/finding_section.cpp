#include "analysis/report/pages/finding_section.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/findings/predictions.h"
#include "analysis/report/pages/note_sections.h"
#include "analysis/schedule/whatif/prediction_text.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostStackLines = 12;
constexpr std::size_t kMostSitesShown = 5;

// The user's part of a stack, with each module beside the line that runs in it.
std::vector<std::string> stackLines(const Profile& profile, StackId stack) {
    std::vector<std::string> lines;
    bool moduleLacksLine = false;
    for (const StackId id : profile.stacks.chain(stack)) {
        const StackNode& node = profile.stacks[id];
        const std::string_view name = profile.text(node.name);
        if (node.kind == FrameKind::Python && isFrameworkFrame(name)) continue;
        if (node.kind == FrameKind::Module) {
            lines.emplace_back(moduleClass(name));
        } else if (node.kind != FrameKind::Python) {
            lines.push_back(elide(name, 100));
        } else if (moduleLacksLine) {
            lines.back() += ", " + frameText(name);
        } else {
            lines.push_back(frameText(name));
        }
        moduleLacksLine = node.kind == FrameKind::Module;
    }
    lines.erase(std::unique(lines.begin(), lines.end()), lines.end());  // recursion
    if (lines.size() > kMostStackLines) {
        const std::ptrdiff_t hidden = std::ssize(lines) - kMostStackLines + 1;
        lines.erase(lines.begin() + 1, lines.begin() + hidden);
        lines.front() = fmt::format("({} outer frames)", hidden);
    }
    return lines;
}

doc::Blocks sitesPart(const Finding& finding, Medium medium) {
    std::vector<Prose> named;
    for (const FindingSite& site : finding.sites) {
        if (site.site.empty()) continue;
        named.push_back(
            prose("{} in {}", site.time,
                  joinProse({modulePath(site.site), code(frameText(site.site.frame))}, ", ")));
    }
    // In a file, the call stack ends in it.
    if (named.size() == 1)
        return doc::part(
            {.name = "Call site", .text = medium == Medium::File ? Prose() : named[0]});
    if (named.size() > kMostSitesShown) {
        named[kMostSitesShown] = fmt::format("and {} smaller", named.size() - kMostSitesShown);
        named.resize(kMostSitesShown + 1);
    }
    return doc::part({.name = "Call sites", .details = doc::bullets(named)});
}

doc::Blocks stackBlocks(const ReportedRun& run, std::size_t row) {
    const auto linesOf = [&](const Finding& finding) {
        return stackLines(run.profile(),
                          finding.sites.empty() ? kNone<StackId> : finding.sites[0].stack);
    };
    const Finding& finding = run.findings.ranked[row];
    const std::vector<std::string> lines = linesOf(finding);
    // An op's name alone is no stack.
    if (lines.size() < 2) return {};
    const Prose label = strong("Call stack") + (finding.sites.size() > 1 ? " of the longest" : "");
    for (std::size_t earlier = 0; earlier < row; ++earlier) {
        const Finding& other = run.findings.ranked[earlier];
        if (!other.isDismissed && other.category == finding.category && linesOf(other) == lines)
            return doc::paragraph(
                prose("{}: as in {}.", label, findingLink(run.findings, earlier)));
    }
    return doc::paragraph(label) + doc::codeLines(lines);
}

Prose sizeSentence(const Breakdown& breakdown, const Finding& finding) {
    if (finding.coversNoTime) return {};
    const Prose size = prose("It covers {}.", findingSizeText(breakdown, finding));
    if (timePerStep(breakdown, finding) == finding.time) return size;
    return size +
           prose(" Counts and other times below are over the whole range, in which it covers {}.",
                 finding.time);
}

Prose overlapSentence(const Findings& findings, const Finding& finding) {
    if (finding.partOf)
        return prose("It is part of {}{}.", findingLink(findings, *finding.partOf),
                     findings.ranked[*finding.partOf].saving ? ", whose fix takes care of it" : "");
    std::vector<Prose> others;
    for (const std::size_t row : finding.overlaps) {
        const Finding& other = findings.ranked[row];
        if (other.stepSaving && !other.partOf && !other.isDismissed)
            others.push_back(findingLink(findings, row));
    }
    if (others.empty() || !finding.stepSaving) return {};
    return prose("It overlaps {}, so their savings do not add up.", proseList(others));
}

doc::Blocks evidencePart(const Finding& finding) {
    return doc::part({.name = "Evidence",
                      .details = doc::bullets(finding.evidence) + doc::table(finding.listing) +
                                 doc::bullets(finding.remarks)});
}

doc::Blocks pathParts(const Finding& finding) {
    return doc::part({.name = "Path A", .text = finding.pathA, .isAlternative = true}) +
           doc::part({.name = "Path B", .text = finding.pathB, .isAlternative = true});
}

Prose whyStepGainsLess(const StepModel& model, const Finding& finding) {
    constexpr double kClearlyLess = 0.9;
    if (!finding.prediction) return {};
    const Nanos best =
        std::max(*model.step - finding.prediction->step.low, finding.prediction->meanSaving);
    if (best >= scaled(finding.stepSaving->high, kClearlyLess)) return {};
    return prose("That is off the time that it covers; from this fix alone, the {} gains {}.",
                 stepNoun(model), best > Nanos{} ? "at most " + formatTime(best) : "nothing");
}

// Of idle time, a saving is only a rough guess at what a prediction works out.
doc::Blocks savingPart(const StepModel& model, const Finding& finding) {
    const std::optional<Saving>& saving = finding.stepSaving;
    if (!saving || (finding.coversIdle && finding.prediction)) return {};
    return doc::part(
        {"Saving", savingText(*saving),
         joinProse({whyStepGainsLess(model, finding), asSentence(saving->assumption)}, " ")});
}

doc::Blocks caveatsPart(std::vector<Prose> limits) {
    for (Prose& limit : limits) limit = asSentence(limit);
    return doc::part({.name = "Caveats", .text = joinProse(limits, " ")});
}

}  // namespace

doc::Blocks findingSection(const ReportedRun& run, std::size_t row, Medium medium) {
    const Finding& finding = run.findings.ranked[row];
    const bool inFile = medium == Medium::File;
    doc::Blocks body =
        doc::sentences({inFile ? asSentence(finding.title) : Prose(),
                        sizeSentence(run.breakdown, finding),
                        overlapSentence(run.findings, finding)}) +
        doc::part(
            {.name = "Note", .details = quotedNotes(run.profile(), run.notes.onFinding(row))}) +
        evidencePart(finding) + sitesPart(finding, medium);
    if (medium != Medium::Screen) body += stackBlocks(run, row);
    body += pathParts(finding) + savingPart(run.breakdown.stepModel, finding) +
            doc::part({.name = "Predicted", .text = stepAfterText(run.breakdown, finding)}) +
            caveatsPart(finding.limits);
    if (inFile) return doc::section(finding.rule->name, body, row + 1);
    body += doc::part(
        {.name = "Rule", .text = prose("{} ({})", finding.rule->name, categoryKey(finding))});
    return doc::section(titleAfterNumber(finding), body, row + 1);
}

doc::Blocks findingSections(const ReportedRun& run, std::span<const std::size_t> rows,
                            Medium medium) {
    doc::Blocks open, dismissed;
    for (const std::size_t row : rows) {
        const Finding& finding = run.findings.ranked[row];
        if (finding.isDismissed) {
            dismissed +=
                doc::section(finding.rule->name, dismissedFindingBlocks(run, row), row + 1);
        } else {
            open += findingSection(run, row, medium);
        }
    }
    return open + doc::section("Dismissed", std::move(dismissed));
}

doc::Blocks findingAdvice(const Finding& finding) {
    return evidencePart(finding) + pathParts(finding);
}

doc::Blocks unflaggedSection(const Findings& findings) {
    return doc::section("Large, with no finding", doc::bullets(findings.unflagged));
}

std::string predictionLimits(const ReportedRun& run) {
    if (run.findings.openRows().empty()) return {};
    return joinProse({whyGainsDoNotAdd(run.breakdown, run.findings),
                      join(predictionNotes(run.breakdown.stepModel), " ")},
                     " ")
        .plain();
}

Prose titleAfterNumber(const Finding& finding) {
    const bool startsWithCount = finding.title.plain().find_first_of("0123456789") == 0;
    return startsWithCount ? prose("{}: {}", finding.subject, finding.title) : finding.title;
}

Prose findingLink(const Findings& findings, std::size_t row) {
    const Finding& finding = findings.ranked[row];
    return linked(fmt::format("finding {} ({}{})", row + 1, finding.rule->name,
                              finding.isDismissed ? ", dismissed" : ""),
                  {Link::To::Finding, row});
}

}  // namespace roofwalk
