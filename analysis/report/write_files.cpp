#include "analysis/report/write_files.h"

#include <fmt/format.h>

#include "analysis/base/files.h"
#include "analysis/base/text.h"
#include "analysis/bundle/bundle_format.h"
#include "analysis/bundle/read_bundle.h"
#include "analysis/report/ownership.h"
#include "analysis/report/staged_files.h"
#include "analysis/run/capture_files.h"

namespace roofwalk {
namespace {

namespace fs = std::filesystem;

void addDataFilesOfBundle(std::vector<fs::path>& files, const fs::path& bundle) {
    for (const fs::path& folder :
         {bundle, bundle / bundle::kDataFolder, bundle / bundle::kMetadataFolder}) {
        std::error_code ignored;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
            const std::string name = toLower(entry.path().filename().string());
            if (containsAny(name, {bundle::kOpsSuffix, bundle::kTreeSuffix, bundle::kMetadataSuffix,
                                   "category_manifest.json"})) {
                files.push_back(entry.path());
            }
        }
    }
}

// Decides whether a file may be written over or removed.
class ReplacementGuard {
public:
    // The traces in a folder of ranks need no listing: no output is of their kind.
    explicit ReplacementGuard(const WriteOptions& options) : m_force(options.force) {
        for (const fs::path& input : options.inputs) {
            if (input.empty()) continue;
            m_inputs.push_back(input == "-" ? "/dev/stdin" : input);
            if (const auto bundle = bundleFolderOf(input)) addDataFilesOfBundle(m_inputs, *bundle);
            if (fs::path capture = captureBeside(input); !capture.empty())
                m_inputs.push_back(std::move(capture));
        }
    }

    // What force cannot override.
    void requireNoSlip(const fs::path& path, FileKind kind) const {
        std::error_code ignored;
        const fs::file_status status = fs::status(path, ignored);
        if (!fs::exists(status)) return;
        if (!fs::is_regular_file(status)) {
            throw Error(
                fmt::format("Cannot write {}: it is not an ordinary file.", quotedPath(path)));
        }
        for (const fs::path& input : m_inputs) {
            if (!fs::equivalent(path, input, ignored)) continue;
            throw Error(fmt::format(
                "{} is {}, which Roofwalk never replaces. Write somewhere else.", quotedPath(path),
                path == input ? "an input" : "the input " + quotedPath(input)));
        }
        requireKind(path, kind);
    }

    void requireOurs(const fs::path& path, std::string_view successor = {}) const {
        if (m_force) return;
        std::string_view reason;
        switch (authorshipOf(path, successor)) {
        case Authorship::Absent:
        case Authorship::Ours: return;
        case Authorship::Edited: reason = "was edited after Roofwalk wrote it"; break;
        case Authorship::Disputed:
            reason = "no longer agrees with the files written with it, so one of them was edited";
            break;
        case Authorship::Foreign: reason = "was not written by Roofwalk"; break;
        }
        throw NotOursError(fmt::format("{} {}. Write somewhere else, or replace it with --force.",
                                       quotedPath(path), reason));
    }

private:
    std::vector<fs::path> m_inputs;
    bool m_force;
};

// The folder that the user names may be a link. One inside it leads to what they did not name.
std::optional<fs::path> linkAbove(const fs::path& folder, const fs::path& name) {
    std::error_code ignored;
    for (fs::path above = name.parent_path(); above.has_relative_path();
         above = above.parent_path()) {
        if (fs::is_symlink(folder / above, ignored)) return folder / above;
    }
    return std::nullopt;
}

std::vector<fs::path> filesToRemove(const fs::path& folder, const FolderUpdate& update) {
    std::vector<fs::path> paths;
    for (const fs::path& name : update.outdated) {
        if (linkAbove(folder, name)) continue;
        const Authorship authorship = authorshipOf(folder / name);
        if (authorship != Authorship::Absent && authorship != Authorship::Foreign)
            paths.push_back(folder / name);
    }
    return paths;
}

// What force cannot override comes first, so that nobody is told to force it in vain.
void requireHarmless(const fs::path& folder, const std::vector<OutputFile>& files,
                     const std::vector<fs::path>& removed, const ReplacementGuard& guard) {
    for (const OutputFile& file : files) {
        if (const auto link = linkAbove(folder, file.name)) {
            throw Error(
                fmt::format("Cannot write into {}: it is a link, which an export does not "
                            "follow. Remove the link, or write somewhere else.",
                            quotedPath(*link)));
        }
        guard.requireNoSlip(folder / file.name, kindNamedBy(file.name));
    }
    for (const fs::path& path : removed) guard.requireNoSlip(path, kindNamedBy(path));
    for (const OutputFile& file : files) guard.requireOurs(folder / file.name, file.content);
    for (const fs::path& path : removed) guard.requireOurs(path);
}

void removeOutdated(const fs::path& path) {
    std::error_code problem;
    fs::remove(path, problem);
    if (!problem) return;
    throw Error(fmt::format("Cannot remove the outdated {}: {}.", quotedPath(path),
                            toLower(problem.message())));
}

}  // namespace

void writeFile(const fs::path& path, FileKind kind, std::string_view content,
               const WriteOptions& options) {
    const ReplacementGuard guard(options);
    StagedFiles staged;
    staged.enter(path.parent_path());
    guard.requireNoSlip(path, kind);
    guard.requireOurs(path);
    staged.add(path, content);
    staged.commit();
}

std::vector<fs::path> updateFolder(const fs::path& folder,
                                   const std::function<FolderUpdate()>& plan,
                                   const WriteOptions& options) {
    StagedFiles staged;
    staged.enter(folder);
    FolderUpdate update = plan();
    const std::vector<fs::path> removed = filesToRemove(folder, update);
    requireHarmless(folder, update.files, removed, ReplacementGuard(options));

    std::vector<fs::path> written;
    for (OutputFile& file : update.files) {
        written.push_back(folder / file.name);
        staged.add(written.back(), withSignature(kindNamedBy(file.name), std::move(file.content)));
    }
    for (const fs::path& path : removed) staged.enter(path.parent_path());
    staged.commit();
    for (const fs::path& path : removed) removeOutdated(path);
    return written;
}

}  // namespace roofwalk
