#include "analysis/report/markdown/finding_markdown.h"

#include <fmt/format.h>

#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"
#include "analysis/report/markdown/markdown.h"

namespace roofwalk {
namespace {

constexpr std::size_t kMostStackLines = 12;
constexpr std::size_t kMostSitesShown = 5;

std::string findingHeading(const Findings& findings, std::size_t row) {
    const Finding& finding = findings.ranked[row];
    return fmt::format("{}. {}", row + 1, finding.rule->name);
}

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

std::string sitesBlock(const Finding& finding) {
    std::vector<std::string> named;
    std::size_t unlisted = 0;
    for (const FindingSite& site : finding.sites) {
        if (site.site.empty()) continue;
        if (named.size() == kMostSitesShown) {
            ++unlisted;
            continue;
        }
        const std::string modules = md::text(modulePath(site.site));
        const std::string frame = md::code(frameText(site.site.frame));
        named.push_back(fmt::format("{} in {}{}{}", formatTime(site.time), modules,
                                    modules.empty() || frame.empty() ? "" : ", ", frame));
    }
    if (unlisted > 0) named.push_back(fmt::format("and {} smaller", unlisted));

    return named.size() < 2 ? "" : md::paragraph("**Call sites**") + md::bullets(named);
}

std::string stackBlock(const Page& page, std::size_t row) {
    const auto linesOf = [&](const Finding& finding) {
        return stackLines(page.profile(),
                          finding.sites.empty() ? kNone<StackId> : finding.sites[0].stack);
    };
    const Finding& finding = page.findings.ranked[row];
    const std::vector<std::string> lines = linesOf(finding);
    // An op's name alone is no stack.
    if (lines.size() < 2) return {};
    const std::string label =
        finding.sites.size() > 1 ? "**Call stack** of the longest" : "**Call stack**";
    for (std::size_t earlier = 0; earlier < row; ++earlier) {
        const Finding& other = page.findings.ranked[earlier];
        if (other.category == finding.category && linesOf(other) == lines) {
            return md::paragraph(fmt::format("{}: as in {}.", label, findingLink(page, earlier)));
        }
    }
    return md::paragraph(label) + md::codeBlock(lines);
}

std::string sizeSentence(const Page& page, const Finding& finding) {
    // Most rules open their evidence with it.
    if (!finding.evidence.empty() &&
        contains(finding.evidence[0].plain(), formatTime(finding.time)))
        return {};
    const Activity& activity = page.breakdown.activity;
    const Nanos whole = finding.coversIdle ? activity.span : activity.time;
    return fmt::format("It covers {}{}, {} of {}.", formatTime(finding.time),
                       finding.coversIdle ? " of idle time" : "",
                       md::text(formatPercent(share(finding.time, whole))),
                       finding.coversIdle ? "the span" : "GPU time");
}

std::string overlapSentence(const Page& page, const Finding& finding) {
    std::vector<std::string> others;
    for (const std::size_t row : finding.overlaps) {
        if (page.findings.ranked[row].saving) others.push_back(findingLink(page, row));
    }
    if (others.empty() || !finding.saving) return {};
    return fmt::format("It overlaps {}, so their savings do not add up.", listInWords(others));
}

std::string labelled(std::string_view label, const Prose& content) {
    const std::string written = md::prose(content);
    return written.empty() ? "" : md::paragraph(fmt::format("**{}** {}", label, written));
}

std::string asSentence(std::string words) {
    if (!words.empty() && !words.ends_with('.')) words += '.';
    return words;
}

}  // namespace

std::string findingMarkdown(const Page& page, std::size_t row) {
    const Finding& finding = page.findings.ranked[row];
    std::vector<std::string> evidence;
    for (const Prose& item : finding.evidence) evidence.push_back(md::prose(item));

    std::string written = md::heading(3, findingHeading(page.findings, row));
    written += md::sentences(
        {titleSentence(finding), sizeSentence(page, finding), overlapSentence(page, finding)});
    if (!evidence.empty()) written += md::paragraph("**Evidence**") + md::bullets(evidence);
    written += sitesBlock(finding) + stackBlock(page, row);
    written += labelled("Path A.", finding.pathA) + labelled("Path B.", finding.pathB);
    if (const auto& saving = finding.saving) {
        written += md::sentences({fmt::format("**Saving: {}.**", savingText(*saving)),
                                  asSentence(md::prose(saving->assumption))});
    }
    std::vector<std::string> limits;
    for (const Prose& limit : finding.limits) limits.push_back(asSentence(md::prose(limit)));
    if (!limits.empty()) written += md::paragraph("**Caveats.** " + join(limits, " "));
    return written;
}

std::string findingLink(const Page& page, std::size_t row) {
    return findingLink(
        page, row, fmt::format("finding {} ({})", row + 1, page.findings.ranked[row].rule->name));
}

std::string findingLink(const Page& page, std::size_t row, std::string_view label) {
    return linkTo(page, page.findings.ranked[row].category, label,
                  md::anchor(findingHeading(page.findings, row)));
}

std::string titleSentence(const Finding& finding) {
    return asSentence(md::prose(finding.title));
}

std::map<GroupId, Nanos> coverageOf(const Breakdown& breakdown, const Finding& finding) {
    const Profile& profile = *breakdown.profile;
    std::map<GroupId, Nanos> covered;
    for (const EventId event : finding.events) {
        covered[profile.groupOf(event)] += profile.trace.gpu.duration(event);
    }
    if (profile.supports(Capability::Timestamps) || finding.coversIdle) return covered;
    for (const GroupId group : finding.groups) {
        if (const GroupStats* stats = breakdown.find(group)) covered[group] = stats->time;
    }
    return covered;
}

}  // namespace roofwalk
