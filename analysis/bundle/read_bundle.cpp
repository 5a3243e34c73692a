#include "analysis/bundle/read_bundle.h"

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/base/time_total.h"
#include "analysis/bundle/bundle_format.h"
#include "analysis/bundle/metadata.h"
#include "analysis/bundle/read_ops.h"
#include "analysis/import/read_trace.h"
#include "analysis/import/recorders.h"
#include "analysis/import/trace_files.h"
#include "analysis/profile/replayable.h"

namespace roofwalk {
namespace {

namespace fs = std::filesystem;

// Below this share of the run's computing time, a bundle is missing categories.
constexpr double kWholeBundleShare = 0.95;

bool isOpsFileName(const fs::path& path) {
    const std::string name = path.filename().string();
    // Hidden files and Excel's "~$" lock files sit beside the real ones.
    return toLower(name).ends_with(bundle::kOpsSuffix) && !name.starts_with('.') &&
           !name.starts_with("~$");
}

std::vector<fs::path> opsFilesIn(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        if (isOpsFileName(entry.path())) files.push_back(entry.path());
    }
    std::ranges::sort(files);
    return files;
}

// By the first bytes of files, as a bundle is often kept with a GPU file or a rule file.
bool holdsTraces(const fs::path& folder) {
    return std::ranges::any_of(listTraces(folder, isPartOfExport).traces, startsLikeTrace);
}

bool hasOurColumns(const fs::path& opsFile) {
    return contains(readTextFile(opsFile), bundle::kId);
}

// People also copy a category's files into one flat folder, but among traces a CSV is a stray. Our
// own export beside traces is only their summary, and may be out of date.
std::vector<fs::path> opsFilesOf(const fs::path& path) {
    if (!fs::is_directory(path))
        return isOpsFileName(path) ? std::vector{path} : std::vector<fs::path>();
    std::vector<fs::path> files = opsFilesIn(path / bundle::kDataFolder);
    const bool isFlat = files.empty();
    if (isFlat) files = opsFilesIn(path);
    if (files.empty() || !holdsTraces(path)) return files;
    if (isFlat || std::ranges::any_of(files, hasOurColumns)) files.clear();
    return files;
}

std::vector<fs::path> metadataFilesOf(const fs::path& folder, std::span<const fs::path> opsFiles) {
    std::vector<fs::path> files;
    for (const fs::path& opsFile : opsFiles) {
        const std::string name = bundle::categoryOfFile(opsFile) += bundle::kMetadataSuffix;
        files.push_back(folder / bundle::kMetadataFolder / name);
        files.push_back(opsFile.parent_path() / name);
    }
    files.push_back(folder / bundle::kDataFolder / "category_manifest.json");
    return files;
}

// Interns rows into a profile's tables.
class BundleAssembler {
public:
    explicit BundleAssembler(Profile& profile) : m_profile(profile) {}

    void add(bundle::Row row) {
        const GroupId group = m_profile.groups.add(std::move(row.group));
        const std::string_view op = m_profile.groups[group].name;
        for (const bundle::Route& route : row.routes) {
            m_profile.paths.add({.group = group,
                                 .stack = stackOf(route.stack, op),
                                 .forwardStack = stackOf(route.forwardStack, op),
                                 .kernel = kernelOf(route),
                                 .phase = route.phase});
            m_profile.stated.paths.add(route.tally);
        }
    }

private:
    StackId stackOf(const std::vector<std::string>& frames, std::string_view op) {
        StackId stack = kNone<StackId>;
        for (const std::string& frame : frames) {
            stack = m_profile.stacks.child(stack, m_profile.trace.strings.intern(frame),
                                           bundle::frameKindOf(frame, op));
        }
        return stack;
    }

    KernelId kernelOf(const bundle::Route& route) {
        const auto [name, isNew] = m_names.try_emplace(route.kernelName);
        if (isNew) name->second = m_profile.kernelNames.add(decodeKernelName(route.kernelName));
        Kernel kernel = route.kernel;
        kernel.name = name->second;
        if (kernel.launch || kernel.bytes) return m_profile.kernels.add(kernel);
        return m_shapeless.get([&] { return m_profile.kernels.add(kernel); }, kernel.name,
                               kernel.triton);
    }

    Profile& m_profile;
    std::unordered_map<std::string, KernelNameId> m_names;
    Memo<2, KernelId> m_shapeless;
};

// A forced export into a TraceLens bundle leaves both programs' files, with the same ops in each.
void keepOneProgramsFiles(std::vector<bundle::OpsFile>& files, std::vector<Warning>& warnings) {
    const auto isForeign = [](const bundle::OpsFile& file) {
        return !file.isOurs && !file.rows.empty();
    };
    if (std::ranges::none_of(files, &bundle::OpsFile::isOurs)) return;
    if (const auto count = static_cast<std::int64_t>(std::erase_if(files, isForeign))) {
        warnings.push_back({"bundle-mixed",
                            fmt::format("The folder holds a Roofwalk export and {} from elsewhere, "
                                        "which would count ops twice. Only the export is read; "
                                        "move the others to a folder of their own to open them.",
                                        counted(count, "ops file")),
                            count});
    }
}

void requireTimesToAddUp(const StatedTotals& bundle, const fs::path& path) {
    TimeTotal total;
    for (const Tally& tally : bundle.paths) {
        total.add(tally.time);
        total.add(tally.cpuTime);
    }
    if (total.isTooLong())
        throw Error(fmt::format("Cannot open {}: {}.", quotedPath(path), TimeTotal::refusal()));
}

void warnIfPartial(Profile& profile, const bundle::Metadata& metadata) {
    if (!metadata.span || !metadata.idle) return;
    const Nanos computing = metadata.computing();
    Nanos held{};
    for (const Tally& tally : profile.stated.paths) held += tally.time;
    std::erase_if(profile.warnings, [](const Warning& w) { return w.kind == "bundle-partial"; });
    if (held >= scaled(computing, kWholeBundleShare)) return;
    profile.warnings.push_back(
        {"bundle-partial",
         fmt::format(
             "The bundle holds {} of a run that computed for {}, so shares of GPU time "
             "are shares of this part alone. Add the other categories' files for the whole.",
             formatTime(held), formatTime(computing))});
}

void warnIfShapeless(Profile& profile) {
    const auto lacksShapes = [](const OpGroup& group) {
        return group.args.shapes == Shapes::NotRecorded && !group.knownCost();
    };
    if (!std::ranges::all_of(profile.groups, lacksShapes)) return;
    profile.warnings.push_back(
        {"no-shapes", "The bundle has no shapes or costs, so there is no roofline. " +
                          profile.howToGet(Capability::Shapes).plain()});
}

}  // namespace

bool isPartOfExport(const fs::path& entry) {
    std::error_code ignored;
    return isOneOf(entry.filename().string(),
                   {bundle::kSummaryFile, bundle::kDataFolder, bundle::kMetadataFolder,
                    bundle::kTraceLensFolder}) &&
           fs::is_directory(entry.parent_path() / bundle::kDataFolder, ignored);
}

std::optional<fs::path> bundleFolderOf(const fs::path& path) {
    std::error_code problem;
    const fs::path whole = fs::canonical(path, problem);
    if (problem) return std::nullopt;
    const std::vector<fs::path> files = opsFilesOf(whole);
    if (files.empty()) return std::nullopt;
    const fs::path holder = files.front().parent_path();
    return holder.filename() == bundle::kDataFolder ? holder.parent_path() : holder;
}

Profile readBundle(const fs::path& path, const Rules& rules, const Job& job) {
    const std::optional<fs::path> folder = bundleFolderOf(path);
    if (!folder) {
        throw Error(fmt::format("{} is not a category bundle: it has no {}/*{}.", quotedPath(path),
                                bundle::kDataFolder, bundle::kOpsSuffix));
    }
    const std::vector<fs::path> paths = opsFilesOf(path);
    const bundle::Metadata metadata = bundle::readMetadata(metadataFilesOf(*folder, paths));
    Profile profile{.gpu = metadata.gpu, .warnings = metadata.warnings};
    profile.trace.recorder = recorderWithKey(metadata.profiler);
    profile.trace.synthetic = metadata.synthetic;
    profile.bundleFolder = *folder;
    profile.stated = {.span = metadata.span,
                      .idle = metadata.idle,
                      .exposedCommunication = metadata.exposedCommunication,
                      .exposedTransfers = metadata.exposedTransfers};

    std::vector<bundle::OpsFile> files;
    for (const fs::path& file : paths) {
        job.report({"Reading", files.size(), paths.size()});
        files.push_back(bundle::readOpsFile(file, rules, metadata.gpu.vendor));
    }
    keepOneProgramsFiles(files, profile.warnings);
    BundleAssembler assembler(profile);
    for (bundle::OpsFile& file : files) {
        for (bundle::Row& row : file.rows) assembler.add(std::move(row));
        profile.warnings.insert(profile.warnings.end(), file.warnings.begin(), file.warnings.end());
    }
    if (profile.groups.empty()) {
        throw Error(fmt::format("The bundle {} lists no op with a kernel time.", quotedPath(path)));
    }
    requireTimesToAddUp(profile.stated, path);
    profile.sites = CallSites(profile.stacks, profile.trace.strings);
    assignGroupIds(profile);
    markTritonWrappers(profile);
    profile.capabilities = capabilitiesOf(profile);
    profile.unusedRules = findUnusedRules(profile, rules);
    warnIfPartial(profile, metadata);
    // Our own export carries its trace's warnings.
    if (std::ranges::none_of(files, &bundle::OpsFile::isOurs)) warnIfShapeless(profile);
    return profile;
}

}  // namespace roofwalk
