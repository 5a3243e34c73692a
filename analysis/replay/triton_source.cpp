#include "analysis/replay/triton_source.h"

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

namespace fs = std::filesystem;

// Empty for anything but a readable Python file of a sane size.
std::string pythonSourceAt(const fs::path& path) {
    constexpr std::uintmax_t kLargestSource = 64 << 20;
    std::error_code ignored;
    if (path.extension() != ".py" || !fs::is_regular_file(path, ignored) ||
        fs::file_size(path, ignored) > kLargestSource) {
        return {};
    }
    try {
        return readTextFile(path);
    } catch (const Error&) {
        return {};
    }
}

bool definesKernel(std::string_view code, const TritonSourceQuery& query) {
    // Without unique kernel names, every one of Inductor's is called triton_.
    const std::string anonymous = isGeneratedKernel(query) ? "triton_" : query.op;
    const auto defines = [&](const std::string& name) {
        return contains(code, "def " + name + "(");
    };
    return contains(code, "triton.jit") &&
           (defines(query.kernel) || defines(query.op) || defines(anonymous));
}

// A cache file is in a folder named by the second and third characters of its name. Empty for a
// name that is no hash, such as one that would give "..".
fs::path cacheFolderOf(const fs::path& file) {
    const std::string name = file.filename().string();
    return name.size() > 3 && !contains(name.substr(1, 2), ".") ? name.substr(1, 2) : "";
}

// Whether the path means the same wherever Roofwalk runs. Below /proc, which /dev/fd also leads
// to, are links to a process's working folder and open files.
bool isAnchored(const fs::path& path) {
    if (!path.is_absolute()) return false;
    fs::path walked;
    for (const fs::path& part : path) {
        std::error_code missing;
        const fs::path reached = fs::canonical(walked /= part, missing) / "";
        if (missing || reached.string().starts_with("/proc/")) return false;
    }
    return true;
}

std::optional<TritonSource> kernelInItsOwnFile(const TritonSourceQuery& query) {
    const fs::path name = cacheFileName(query);
    std::vector<fs::path> places;
    if (isAnchored(query.recordedFile)) places.emplace_back(query.recordedFile);
    if (!query.sourceDir.empty()) {
        places.insert(places.begin(),
                      {query.sourceDir / cacheFolderOf(name) / name, query.sourceDir / name});
    }
    for (const fs::path& place : places) {
        std::string code = pythonSourceAt(place);
        if (definesKernel(code, query)) return TritonSource{place, std::move(code)};
    }
    return std::nullopt;
}

std::vector<std::string> graphFragmentIn(std::string_view comment) {
    std::vector<std::string> lines;
    const std::size_t start = comment.find("Graph fragment:");
    if (start == std::string_view::npos) return lines;
    for (const std::string_view line : split(comment.substr(start), '\n')) {
        const std::size_t node = line.find('%');
        if (line.starts_with('#') && node != std::string_view::npos &&
            !contains(line, " return ")) {
            lines.emplace_back(trim(line.substr(node)));
        }
    }
    return lines;
}

// A graph's wrapper holds each kernel as a string, below a comment on where it came from.
std::optional<TritonSource> kernelInWrapper(const fs::path& file, std::string_view wrapper,
                                            const TritonSourceQuery& query) {
    constexpr std::string_view kQuotes = "'''";
    const std::size_t assignment = wrapper.find("\n" + query.op + " = async_compile.triton(");
    const std::size_t open = wrapper.find(kQuotes, assignment);
    if (open == std::string_view::npos) return std::nullopt;
    const std::string_view rest = wrapper.substr(open + kQuotes.size());
    const std::string_view before = wrapper.substr(0, assignment);
    const std::size_t start = before.rfind("# kernel path:");
    const std::string_view comment = start == std::string_view::npos ? "" : before.substr(start);
    // Kernels are numbered afresh in each graph, so the name alone can mislead.
    if (!contains(comment, cacheFileName(query).string())) return std::nullopt;
    return TritonSource{file, std::string(rest.substr(0, rest.find(kQuotes))),
                        graphFragmentIn(comment)};
}

// In order of path, so that the choice among them does not depend on the file system.
std::vector<fs::path> pythonFilesBelow(const fs::path& folder, const Job& job) {
    std::vector<fs::path> files;
    std::error_code problem;
    for (fs::recursive_directory_iterator
             entry(folder, fs::directory_options::skip_permission_denied, problem),
         end;
         !problem && entry != end; entry.increment(problem)) {
        job.checkStop();
        if (entry->path().extension() == ".py") files.push_back(entry->path());
    }
    std::ranges::sort(files);
    return files;
}

std::vector<TritonSource> kernelsBelow(const fs::path& folder, const TritonSourceQuery& query,
                                       const Job& job) {
    std::vector<TritonSource> wrapped, plain;
    for (const fs::path& file : pythonFilesBelow(folder, job)) {
        job.checkStop();
        std::string code = pythonSourceAt(file);
        if (auto kernel = kernelInWrapper(file, code, query)) {
            wrapped.push_back(std::move(*kernel));
            if (!cacheFileName(query).empty()) break;
        } else if ((!isGeneratedKernel(query) || file.filename() == cacheFileName(query)) &&
                   !contains(code, "async_compile") && definesKernel(code, query)) {
            plain.push_back({file, std::move(code)});
        }
    }
    return wrapped.empty() ? plain : wrapped;
}

}  // namespace

TritonSourceQuery tritonSourceQuery(const Profile& profile, PathId path,
                                    const fs::path& sourceDir) {
    const OpGroup& group = profile.groups[profile.paths[path].group];
    const KernelId kernel = profile.paths[path].kernel;
    return {group.name, kernel == kNone<KernelId> ? group.name : profile.nameOf(kernel).shortName,
            group.triton->sourceFile, group.triton->hash, sourceDir};
}

bool isGeneratedKernel(const TritonSourceQuery& query) {
    return query.op.starts_with("triton_");
}

fs::path cacheFileName(const TritonSourceQuery& query) {
    if (query.recordedFile.empty() && query.hash.empty()) return {};
    return fs::path(query.recordedFile.empty() ? query.hash + ".py" : query.recordedFile)
        .filename();
}

std::optional<TritonSource> findTritonSource(const TritonSourceQuery& query, const Job& job) {
    std::error_code ignored;
    if (!query.sourceDir.empty() && !fs::is_directory(query.sourceDir, ignored)) {
        throw Error(fmt::format("Cannot look for Triton source in {}: it is not a folder.",
                                quotedPath(query.sourceDir)));
    }
    std::optional<TritonSource> own = kernelInItsOwnFile(query);
    const bool inCache = own && !cacheFolderOf(own->file).empty() &&
                         own->file.parent_path().filename() == cacheFolderOf(own->file);
    const fs::path folder = inCache ? own->file.parent_path().parent_path() : query.sourceDir;
    std::vector<TritonSource> found;
    if (!folder.empty()) found = kernelsBelow(folder, query, job);
    if (found.empty()) return own;
    if (own) {
        own->graphFragment = found.front().graphFragment;
        return own;
    }
    for (const TritonSource& other : found) {
        if (other.code == found.front().code) continue;
        throw Error(
            fmt::format("Both {} and {} define {}, and the trace does not say which ran. "
                        "Give a folder that holds only the right one.",
                        quotedPath(found.front().file), quotedPath(other.file), query.kernel));
    }
    return found.front();
}

std::string whichSourceToFetch(const TritonSourceQuery& query) {
    if (!query.recordedFile.empty()) {
        return fmt::format("Fetch {} from the traced machine.", query.recordedFile);
    }
    return fmt::format(
        "Fetch the file that defines {} from Inductor's cache on the traced machine "
        "($TORCHINDUCTOR_CACHE_DIR, or torchinductor_<user> in its temporary folder).",
        query.kernel);
}

}  // namespace roofwalk
