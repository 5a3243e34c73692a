#include "widgets/inspector/what_if_facts.h"

#include "analysis/base/format.h"
#include "analysis/findings/predictions.h"
#include "widgets/commands/suppose.h"

namespace roofwalk {
namespace {

Prose criticalShareText(const Document& document, std::span<const PathId> paths) {
    const PathShares& critical = *document.snapshot().critical;
    if (paths.empty() || !critical.exists()) return {};
    const std::optional<double> part = critical.shareOf(paths);
    if (!part) return "It does not run in the steps that are replayed.";
    const std::string amount = *part == 0 ? "None" : *part == 1 ? "All" : formatPercent(*part);
    return prose(
        "{} of its GPU time is on the critical path{}.", amount,
        document.unsearched().stepModel.isWholeRun ? "" : ", in the steps that are replayed");
}

RichText suppositionLinks(TextBlock& block, Document& document) {
    std::vector<RichText> links;
    for (const auto& [kind, text] : {std::pair{Supposition::Kind::Fixed, "Fixed"},
                                     std::pair{Supposition::Kind::Faster, "2× faster"},
                                     std::pair{Supposition::Kind::Removed, "Removed"}}) {
        const std::optional<Supposition> supposition = suppositionOnSelection(document, kind);
        if (!supposition) continue;
        const bool isIn = document.scenario().has(*supposition);
        links.push_back(
            block.link(rich::text(isIn ? strong(prose("✓ {}", text)) : Prose(text)),
                       [&document, chosen = *supposition] { document.scenario().toggle(chosen); }));
    }
    return rich::dotted(links);
}

}  // namespace

RichText whatIfFacts(TextBlock& block, Document& document, std::span<const PathId> paths) {
    const std::optional<std::size_t> row = document.selection().finding;
    const Finding* finding = row ? &document.findings().ranked[*row] : nullptr;
    Prose words = criticalShareText(document, paths);
    if (finding) {
        words = stepAfterText(document.unsearched(), *finding);
    } else if (document.selection().empty() && !document.breakdown().query.filters.empty()) {
        words = "For all that matches:";
    }
    const RichText links = suppositionLinks(block, document);
    if (links.empty() && !finding) return {};
    return rich::paragraph(rich::text(words), 2) + rich::paragraph(links, 2);
}

}  // namespace roofwalk
