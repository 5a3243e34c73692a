#include <fmt/format.h>

#include "analysis/base/files.h"
#include "analysis/base/text.h"
#include "analysis/bundle/bundle_format.h"
#include "analysis/bundle/read_bundle.h"
#include "analysis/findings/coverage.h"
#include "analysis/layout/roofline.h"
#include "analysis/report/bundle_files.h"
#include "analysis/report/markdown_files.h"
#include "analysis/report/ownership.h"
#include "analysis/report/report.h"
#include "analysis/report/write_files.h"

namespace roofwalk {
namespace {

namespace fs = std::filesystem;

struct CategoryPaths {
    fs::path markdown, svg, ops, tree, metadata;
};

CategoryPaths pathsOf(Category category) {
    const auto named = [&](std::string_view suffix) {
        return std::string(categoryKey(category)) += suffix;
    };
    return {fs::path(kFindingsFolder) / findingsFileName(category),
            fs::path(kFindingsFolder) / rooflineFileName(category),
            fs::path(bundle::kDataFolder) / named(bundle::kOpsSuffix),
            fs::path(bundle::kDataFolder) / named(bundle::kTreeSuffix),
            fs::path(bundle::kMetadataFolder) / named(bundle::kMetadataSuffix)};
}

// In a folder of their own: a program that adds up every ops file would count these rows twice.
std::pair<fs::path, fs::path> traceLensPathsOf(std::string_view name) {
    const fs::path folder = bundle::kTraceLensFolder;
    return {folder / bundle::kDataFolder / (std::string(name) += bundle::kOpsSuffix),
            folder / bundle::kMetadataFolder / (std::string(name) += bundle::kMetadataSuffix)};
}

// Every path that an export of this sort can write. No other is ever touched.
std::vector<fs::path> possiblePaths(bool findingsOnly) {
    std::vector<fs::path> paths;
    if (!findingsOnly) paths = {bundle::kSummaryFile, kMemoryChartFile};
    for (const Category category : kCategories) {
        const CategoryPaths of = pathsOf(category);
        paths.insert(paths.end(), {of.markdown, of.svg});
        if (findingsOnly) continue;
        paths.insert(paths.end(), {of.ops, of.tree, of.metadata});
        for (const std::string_view name : traceLensNames(category)) {
            const auto [ops, metadata] = traceLensPathsOf(name);
            paths.insert(paths.end(), {ops, metadata});
        }
    }
    return paths;
}

std::vector<OutputFile> reportFiles(const Breakdown& breakdown, const Findings& findings,
                                    const ExportOptions& options) {
    std::vector<OutputFile> files;
    Siblings siblings = options.findingsOnly ? Siblings::Categories : Siblings::All;
    if (options.only) siblings = Siblings::None;
    if (siblings == Siblings::All) {
        files.push_back(
            {bundle::kSummaryFile, summaryMarkdown(breakdown, findings, options.notes)});
        if (breakdown.memory.main()) files.push_back({kMemoryChartFile, memorySvg(breakdown)});
    }
    const std::vector<Category> categories =
        options.only ? std::vector{*options.only} : reportedCategories(breakdown, findings);
    for (const Category category : categories) {
        const CategoryPaths paths = pathsOf(category);
        files.push_back({paths.markdown,
                         categoryMarkdown(breakdown, findings, category, siblings, options.notes)});
        if (!rooflineOf(breakdown, category).bandwidthDots.empty()) {
            files.push_back({paths.svg, rooflineSvg(breakdown, category)});
        }
        if (options.findingsOnly || !breakdown.profile->supports(Capability::GpuWork)) continue;
        BundleFiles data = bundleFilesOf(breakdown, findings, category, options.notes);
        if (data.ops.empty()) continue;
        files.push_back({paths.ops, std::move(data.ops)});
        files.push_back({paths.tree, std::move(data.tree)});
        files.push_back({paths.metadata, std::move(data.metadata)});
        for (auto& [name, texts] : data.traceLens) {
            const auto [ops, metadata] = traceLensPathsOf(name);
            files.push_back({ops, std::move(texts.ops)});
            files.push_back({metadata, std::move(texts.metadata)});
        }
    }
    return files;
}

const OutputFile* fileAt(const std::vector<OutputFile>& files, const fs::path& path) {
    const auto found = std::ranges::find(files, path, &OutputFile::name);
    return found == files.end() ? nullptr : &*found;
}

// Exporting one category keeps the files of the others for as long as they are still true: that
// is, while exporting them again, alone or with the rest, would give the same bytes.
bool isStillCurrent(const fs::path& folder, const fs::path& path, const Breakdown& breakdown,
                    const Findings& findings, ExportOptions options) {
    const std::string held = textIfReadable(folder / path);
    if (held.empty()) return false;
    const auto holds = [&](const std::string& content) {
        // The first release did not sign CSV and JSON.
        return held == withSignature(kindNamedBy(path), content) || held == content;
    };
    const std::string name = path.filename().string();
    const std::optional<Category> category = parseCategory(name.substr(0, name.find('_')));
    if (path == kMemoryChartFile) return holds(memorySvg(breakdown));
    if (!category) return holds(summaryMarkdown(breakdown, findings, options.notes));
    if (path.extension() == ".md") {
        return std::ranges::any_of(std::array{Siblings::All, Siblings::Categories, Siblings::None},
                                   [&](Siblings siblings) {
                                       return holds(categoryMarkdown(breakdown, findings, *category,
                                                                     siblings, options.notes));
                                   });
    }
    options.only = category;
    const std::vector<OutputFile> files = reportFiles(breakdown, findings, options);
    const OutputFile* current = fileAt(files, path);
    return current && holds(current->content);
}

// The bundle being read is the one input that force may replace, and only as a whole.
WriteOptions writeOptionsFor(const Profile& profile, const fs::path& folder,
                             const ExportOptions& options) {
    WriteOptions how{options.inputs, options.force};
    std::error_code ignored;
    if (options.findingsOnly || profile.supports(Capability::Timestamps) ||
        !fs::equivalent(profile.bundleFolder, folder, ignored)) {
        return how;
    }
    if (!options.force) {
        throw NotOursError(
            fmt::format("{} is the bundle being read. Choose another folder, or replace "
                        "its files with --force.",
                        quotedPath(folder)));
    }
    std::erase_if(how.inputs, [&](const fs::path& input) {
        return bundleFolderOf(input) == profile.bundleFolder;
    });
    return how;
}

}  // namespace

std::vector<fs::path> exportReport(const Breakdown& breakdown, const Findings& findings,
                                   const fs::path& folder, const ExportOptions& options) {
    if (!breakdown.query.filters.empty()) {
        return exportReport(breakDown(breakdown.profile, breakdown.query.unfiltered()), findings,
                            folder, options);
    }
    const WriteOptions how = writeOptionsFor(*breakdown.profile, folder, options);
    FolderUpdate update{reportFiles(breakdown, findings, options)};
    const auto plan = [&] {
        for (const fs::path& path : possiblePaths(options.findingsOnly)) {
            const bool isKept =
                fileAt(update.files, path) ||
                (options.only && isStillCurrent(folder, path, breakdown, findings, options));
            if (!isKept) update.outdated.push_back(path);
        }
        return std::move(update);
    };
    return updateFolder(folder, plan, how);
}

}  // namespace roofwalk
