#include <fmt/format.h>

#include "analysis/base/files.h"
#include "analysis/base/text.h"
#include "analysis/breakdown/roofline.h"
#include "analysis/bundle/bundle_format.h"
#include "analysis/report/bundle_files.h"
#include "analysis/report/markdown/page.h"
#include "analysis/report/ownership.h"
#include "analysis/report/write_files.h"

namespace roofwalk {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSummaryFile = "summary.md";

struct CategoryPaths {
    fs::path markdown, svg, ops, tree, metadata;
};

CategoryPaths pathsIn(const fs::path& folder, Category category) {
    const auto named = [&](std::string_view suffix) {
        return std::string(categoryKey(category)) += suffix;
    };
    return {folder / kFindingsFolder / findingsFileName(category),
            folder / kFindingsFolder / rooflineFileName(category),
            folder / bundle::kDataFolder / named(bundle::kOpsSuffix),
            folder / bundle::kDataFolder / named(bundle::kTreeSuffix),
            folder / bundle::kMetadataFolder / named(bundle::kMetadataSuffix)};
}

// Every path that an export of this sort can write. No other is ever touched.
std::vector<fs::path> possiblePaths(const fs::path& folder, bool findingsOnly) {
    std::vector<fs::path> paths;
    if (!findingsOnly) paths.push_back(folder / kSummaryFile);
    for (const Category category : kCategories) {
        const CategoryPaths of = pathsIn(folder, category);
        paths.insert(paths.end(), {of.markdown, of.svg});
        if (!findingsOnly) paths.insert(paths.end(), {of.ops, of.tree, of.metadata});
    }
    return paths;
}

std::vector<OutputFile> reportFiles(const Breakdown& breakdown, const Findings& findings,
                                    const fs::path& folder, const ExportOptions& options) {
    std::vector<OutputFile> files;
    Siblings siblings = options.findingsOnly ? Siblings::Categories : Siblings::All;
    if (options.only) siblings = Siblings::None;
    if (siblings == Siblings::All) {
        files.push_back(
            {folder / kSummaryFile, withSignature(summaryMarkdown(breakdown, findings))});
    }
    const std::vector<Category> categories =
        options.only ? std::vector{*options.only} : reportedCategories(breakdown, findings);
    for (const Category category : categories) {
        const CategoryPaths paths = pathsIn(folder, category);
        files.push_back({paths.markdown,
                         withSignature(categoryMarkdown(breakdown, findings, category, siblings))});
        if (!rooflineOf(breakdown, category).bandwidthDots.empty()) {
            files.push_back({paths.svg, withSignature(rooflineSvg(breakdown, category))});
        }
        if (options.findingsOnly || breakdown.profile->isCpuOnly()) continue;
        BundleFiles data = bundleFilesOf(breakdown, findings, category);
        if (data.ops.empty()) continue;
        files.push_back({paths.ops, std::move(data.ops)});
        files.push_back({paths.tree, std::move(data.tree)});
        files.push_back({paths.metadata, std::move(data.metadata)});
    }
    return files;
}

const OutputFile* fileAt(const std::vector<OutputFile>& files, const fs::path& path) {
    const auto found = std::ranges::find(files, path, &OutputFile::path);
    return found == files.end() ? nullptr : &*found;
}

// Exporting one category keeps the files of the others for as long as they are still true: that
// is, while exporting them again, alone or with the rest, would give the same bytes.
bool isStillCurrent(const fs::path& path, const Breakdown& breakdown, const Findings& findings,
                    const fs::path& folder, ExportOptions options) {
    const std::string name = path.filename().string();
    const std::string content = readTextFile(path);
    const std::optional<Category> category = parseCategory(name.substr(0, name.find('_')));
    if (!category) return content == withSignature(summaryMarkdown(breakdown, findings));
    if (path.extension() == ".md") {
        return std::ranges::any_of(
            std::array{Siblings::All, Siblings::Categories, Siblings::None},
            [&](Siblings siblings) {
                return content ==
                       withSignature(categoryMarkdown(breakdown, findings, *category, siblings));
            });
    }
    options.only = category;
    const std::vector<OutputFile> files = reportFiles(breakdown, findings, folder, options);
    const OutputFile* current = fileAt(files, path);
    return current && current->content == content;
}

void requireNotTheInput(const Profile& profile, const fs::path& folder) {
    std::error_code ignored;
    if (!profile.bundle || !fs::equivalent(profile.bundle->folder, folder, ignored)) return;
    throw NotOursError(
        fmt::format("{} is the bundle being read. Choose another folder, or replace "
                    "its files with --force.",
                    quotedPath(folder)));
}

}  // namespace

std::vector<fs::path> exportReport(const Breakdown& breakdown, const Findings& findings,
                                   const fs::path& folder, const ExportOptions& options) {
    if (!breakdown.query.search.empty()) {
        return exportReport(breakDown(breakdown.profile, breakdown.query.withoutSearch()), findings,
                            folder, options);
    }
    if (!options.force && !options.findingsOnly) requireNotTheInput(*breakdown.profile, folder);
    const std::vector<OutputFile> files = reportFiles(breakdown, findings, folder, options);

    std::vector<fs::path> stale;
    for (const fs::path& path : possiblePaths(folder, options.findingsOnly)) {
        if (!fileAt(files, path)) {
            const Authorship authorship = authorshipOf(path);
            if (authorship == Authorship::Absent || authorship == Authorship::Foreign) continue;
            if (options.only && isStillCurrent(path, breakdown, findings, folder, options))
                continue;
            stale.push_back(path);
        }
        if (!options.force) requireReplaceable(path);
    }
    writeFiles(files, stale);

    std::vector<fs::path> written;
    for (const OutputFile& file : files) written.push_back(file.path);
    return written;
}

}  // namespace roofwalk
