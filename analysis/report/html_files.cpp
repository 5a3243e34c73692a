#include "analysis/report/html_files.h"

#include "analysis/ranks/ranks.h"
#include "analysis/report/ownership.h"
#include "analysis/report/pages/pages.h"
#include "analysis/report/pages/shared_pages.h"
#include "analysis/report/render/html.h"

namespace roofwalk {
namespace {

// Halves every cap until the page fits. After the last halving, a text is a few characters.
std::string htmlThatFits(const PageRoom& full,
                         const std::function<doc::Blocks(const PageRoom&)>& pageIn) {
    constexpr std::size_t kLastDivisor = 1024;
    constexpr std::size_t kSignatureRoom = 100;  // bytes
    constexpr std::size_t kLeastItems = 24;      // more than a page has sections
    const HtmlLimits limits;
    for (std::size_t divisor = 1;; divisor *= 2) {
        const auto part = [divisor](std::size_t most) {
            return std::max<std::size_t>(most / divisor, 1);
        };
        std::string html = renderHtml(
            pageIn({part(full.findings), part(full.rows), part(full.treeRows), part(full.bars)}),
            {std::max(part(limits.mostItems), kLeastItems), part(limits.longestText)});
        if (html.size() + kSignatureRoom < kMostHtmlBytes || divisor == kLastDivisor) return html;
    }
}

PageRoom roomForRows(std::optional<std::size_t> mostRows) {
    constexpr std::size_t kMostRowsThatCanFit = 4'000;
    PageRoom room;
    if (mostRows) room.rows = std::min(*mostRows, kMostRowsThatCanFit);
    return room;
}

}  // namespace

std::string runHtml(const ReportedRun& run) {
    if (!run.breakdown.query.filters.empty()) {
        return runHtml({breakDown(run.breakdown.profile, run.breakdown.query.unfiltered()),
                        run.findings, run.notes});
    }
    return htmlThatFits({}, [&](const PageRoom& room) { return sharedRunPage(run, room); });
}

std::string compareHtml(const Comparison& comparison, std::optional<std::size_t> mostRows) {
    return htmlThatFits(roomForRows(mostRows),
                        [&](const PageRoom& room) { return sharedComparePage(comparison, room); });
}

std::string ranksHtml(const Ranks& ranks, std::optional<std::size_t> mostRows) {
    return htmlThatFits(roomForRows(mostRows), [&](const PageRoom& room) {
        return ranksPage(ranks, room.rows, ranks.warnings);
    });
}

void writeHtml(const std::filesystem::path& path, std::string html, const WriteOptions& options) {
    writeFile(path, FileKind::Html, withSignature(FileKind::Html, std::move(html)), options);
}

}  // namespace roofwalk
