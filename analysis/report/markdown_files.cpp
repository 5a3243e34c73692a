#include "analysis/report/markdown_files.h"

#include <fmt/format.h>

#include "analysis/compare/compare_text.h"
#include "analysis/ranks/ranks.h"
#include "analysis/report/pages/pages.h"
#include "analysis/report/render/markdown.h"

namespace roofwalk {
namespace {

// One file of an export. It has no address for a file that is not written.
struct MarkdownFile {
    const Findings& findings;
    std::optional<Category> category;  // none for the summary
    Siblings siblings = Siblings::All;

    std::string addressIn(std::optional<Category> file, const std::string& anchor = {}) const {
        if (file == category) return anchor;
        if (!file) return siblings == Siblings::All ? "../summary.md" + anchor : "";
        if (siblings == Siblings::None) return {};
        const std::string address = findingsFileName(*file) + anchor;
        return category ? address : fmt::format("{}/{}", kFindingsFolder, address);
    }

    std::string operator()(const Link& link) const {
        if (link.to == Link::To::Roofline) return rooflineFileName(kCategories[link.index]);
        if (link.to == Link::To::MemoryChart) return std::string(kMemoryChartFile);
        if (link.to == Link::To::Op) return {};
        if (link.to == Link::To::Category) return addressIn(kCategories[link.index]);
        const Finding& finding = findings.ranked[link.index];
        return addressIn(finding.category,
                         markdownAnchor(fmt::format("{}. {}", link.index + 1, finding.rule->name)));
    }
};

}  // namespace

std::string findingsFileName(Category category) {
    return fmt::format("{}_findings.md", categoryKey(category));
}

std::string rooflineFileName(Category category) {
    return fmt::format("{}_roofline.svg", categoryKey(category));
}

std::string summaryMarkdown(const Breakdown& breakdown, const Findings& findings,
                            const PlacedNotes& notes) {
    return renderMarkdown(summaryPage({breakdown, findings, notes}), MarkdownFile{findings});
}

std::string categoryMarkdown(const Breakdown& breakdown, const Findings& findings,
                             Category category, Siblings siblings, const PlacedNotes& notes) {
    return renderMarkdown(categoryPage({breakdown, findings, notes}, category),
                          MarkdownFile{findings, category, siblings});
}

std::string compareMarkdown(const Comparison& comparison, std::size_t mostRows) {
    return renderMarkdown(comparePage(comparison, mostRows, compareWarnings(comparison)));
}

std::string ranksMarkdown(const Ranks& ranks, std::size_t mostRows) {
    return renderMarkdown(ranksPage(ranks, mostRows, ranks.warnings));
}

}  // namespace roofwalk
