#include "analysis/triton/triton_source.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/files.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargestSource = 64 << 20;
constexpr std::string_view kWrappedKernel = " = async_compile.triton(";

void noteFailure(SourceSearch& search, const std::string& sentence) {
    if (std::ranges::count(search.failures, sentence) == 0) search.failures.push_back(sentence);
}

// Empty for anything but a readable Python file of a sane size.
std::string pythonSourceAt(const fs::path& path, SourceSearch& search) {
    std::error_code ignored;
    if (path.extension() != ".py" || !fs::is_regular_file(path, ignored)) return {};
    if (fs::file_size(path, ignored) > kLargestSource) {
        if (std::ranges::count(search.tooLarge, path) == 0) search.tooLarge.push_back(path);
        return {};
    }
    try {
        return readTextFile(path);
    } catch (const Error& error) {
        noteFailure(search, error.what());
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

std::optional<TritonSource> kernelInItsOwnFile(const TritonSourceQuery& query,
                                               const SourcePlaces& places, SourceSearch& search) {
    const fs::path name = cacheFileName(query);
    if (name.empty()) return std::nullopt;
    std::vector<fs::path> files;
    for (const fs::path& folder : {places.sourceDir, places.traceFolder}) {
        if (!folder.empty())
            files.insert(files.end(), {folder / cacheFolderOf(name) / name, folder / name});
        if (!isGeneratedKernel(query)) break;
    }
    if (isAnchored(query.recordedFile)) files.emplace_back(query.recordedFile);
    for (const fs::path& file : files) {
        std::string code = pythonSourceAt(file, search);
        if (definesKernel(code, query)) return TritonSource{file, std::move(code)};
    }
    return std::nullopt;
}

// A trace may lie in a home folder, so of what is beside it only these are read.
bool isNamedByInductor(const fs::path& path) {
    constexpr std::size_t kHashLength = 52;
    const std::string name = path.stem().string();
    return containsAny(name, {"inductor", "torch_compile", "output_code", "fx_graph_",
                              "kernel_information"}) ||
           (name.size() == kHashLength && name.starts_with('c'));
}

template <typename Predicate>
void addFilesBelow(std::vector<fs::path>& files, const fs::path& folder, const Job& job,
                   Predicate isWantedAtTop) {
    const std::size_t before = files.size();
    std::error_code problem;
    for (fs::recursive_directory_iterator
             entry(folder, fs::directory_options::skip_permission_denied, problem),
         end;
         !problem && entry != end; entry.increment(problem)) {
        job.checkStop();
        if (entry.depth() == 0 && !isWantedAtTop(entry->path())) {
            entry.disable_recursion_pending();
        } else if (isOneOf(entry->path().extension().string(), {".py", ".json"})) {
            files.push_back(entry->path());
        }
    }
    // So that the choice among them does not depend on the file system.
    std::ranges::sort(std::span(files).subspan(before));
}

// The comment lines that `text` ends with.
std::string_view closingComment(std::string_view text) {
    std::size_t start = text.size();
    while (start > 1) {
        const std::size_t line = text.rfind('\n', start - 2) + 1;
        if (text[line] != '#') break;
        start = line;
    }
    return text.substr(start);
}

// Hands what each file holds to the queries that ask for it.
class SourceCollector {
public:
    SourceCollector(std::span<const TritonSourceQuery> queries, SourceSearch& search)
        : m_queries(queries), m_search(search) {
        for (std::size_t at = 0; at < queries.size(); ++at)
            m_queriesOfOp.emplace(queries[at].op, at);
    }

    void addFile(const fs::path& file) {
        const std::string code = pythonSourceAt(file, m_search);
        std::size_t assignment = code.find(kWrappedKernel);
        if (assignment == std::string::npos) addPlainFile(file, code);
        for (; assignment != std::string::npos;
             assignment = code.find(kWrappedKernel, assignment + 1))
            addWrappedKernel(file, code, assignment);
    }

private:
    void addPlainFile(const fs::path& file, const std::string& code) {
        if (!contains(code, "triton.jit") || contains(code, "async_compile")) return;
        constexpr std::string_view kDefinition = "\ndef ";
        const std::size_t start = code.find(kDefinition, code.rfind("@triton.jit"));
        const std::string_view rest =
            start == std::string::npos ? ""
                                       : std::string_view(code).substr(start + kDefinition.size());
        const std::string_view lastKernel = rest.substr(0, rest.find('('));
        const fs::path fileName = file.filename();
        for (std::size_t at = 0; at < m_queries.size(); ++at) {
            const TritonSourceQuery& query = m_queries[at];
            const bool isNamed = query.op == lastKernel;
            if (isGeneratedKernel(query) && !isNamed && lastKernel != "triton_") continue;
            const fs::path wanted = cacheFileName(query);
            if (isGeneratedKernel(query) && (wanted.empty() ? !isNamed : wanted != fileName)) {
                m_search.matches[at].hasNamesake |= isNamed;
            } else if (definesKernel(code, query)) {
                offer(at, {file, code});
            }
        }
    }

    void addWrappedKernel(const fs::path& file, std::string_view wrapper, std::size_t assignment) {
        constexpr std::string_view kQuotes = "'''";
        const std::size_t line = wrapper.rfind('\n', assignment) + 1;
        const auto [first, last] =
            m_queriesOfOp.equal_range(wrapper.substr(line, assignment - line));
        if (first == last) return;
        const std::size_t open = wrapper.find(kQuotes, assignment);
        if (open == std::string_view::npos) return;
        const std::string_view rest = wrapper.substr(open + kQuotes.size());
        if (!contains(rest, kQuotes))
            return noteFailure(m_search, fmt::format("{} is cut short.", quotedPath(file)));
        const std::string_view comment = closingComment(wrapper.substr(0, line));
        for (auto query = first; query != last; ++query) {
            // Kernels are numbered afresh in each graph, so the name alone can mislead.
            if (contains(comment, cacheFileName(m_queries[query->second]).string())) {
                offer(query->second, {file,
                                      std::string(rest.substr(0, rest.find(kQuotes))),
                                      {{file, std::string(comment)}}});
            } else {
                m_search.matches[query->second].hasNamesake = true;
            }
        }
    }

    void offer(std::size_t query, TritonSource source) {
        const bool isIdentified =
            isGeneratedKernel(m_queries[query]) && !cacheFileName(m_queries[query]).empty();
        std::vector<TritonSource>& sources = m_search.matches[query].sources;
        const auto same = std::ranges::find_if(sources, [&](const TritonSource& known) {
            return isIdentified || trim(known.code) == trim(source.code);
        });
        if (same == sources.end()) return sources.push_back(std::move(source));
        same->comments.insert(same->comments.end(), source.comments.begin(), source.comments.end());
    }

    std::span<const TritonSourceQuery> m_queries;
    SourceSearch& m_search;
    std::multimap<std::string_view, std::size_t> m_queriesOfOp;
};

}  // namespace

bool isGeneratedKernel(const TritonSourceQuery& query) {
    return query.op.starts_with("triton_");
}

fs::path cacheFileName(const TritonSourceQuery& query) {
    if (query.recordedFile.empty() && query.hash.empty()) return {};
    return fs::path(query.recordedFile.empty() ? query.hash + ".py" : query.recordedFile)
        .filename();
}

SourceSearch searchSources(std::span<const TritonSourceQuery> queries, const SourcePlaces& places,
                           const Job& job) {
    SourceSearch search{.matches = std::vector<SourceMatches>(queries.size())};
    std::vector<fs::path> files;
    addFilesBelow(files, places.sourceDir, job, [](const fs::path&) { return true; });
    addFilesBelow(files, places.traceFolder, job, isNamedByInductor);
    SourceCollector collector(queries, search);
    for (const fs::path& file : files) {
        job.checkStop();
        if (file.extension() == ".json") {
            search.jsonFiles.push_back(file);
        } else {
            search.hadFiles = true;
            collector.addFile(file);
        }
    }
    for (std::size_t at = 0; at < queries.size(); ++at) {
        job.checkStop();
        std::vector<TritonSource>& sources = search.matches[at].sources;
        // Inductor has a file for each device and each form in which it compiled the user's kernel.
        const auto recorded =
            std::ranges::find(sources, cacheFileName(queries[at]),
                              [](const TritonSource& source) { return source.file.filename(); });
        if (recorded != sources.end()) sources = {TritonSource(*recorded)};
        // A wrapper's copy of the user's kernel is the one that was compiled.
        const auto isPlain = [](const TritonSource& source) { return source.comments.empty(); };
        if (!isGeneratedKernel(queries[at]) && !std::ranges::all_of(sources, isPlain))
            std::erase_if(sources, isPlain);
        std::optional<TritonSource> own = kernelInItsOwnFile(queries[at], places, search);
        if (!own) continue;
        if (!sources.empty()) own->comments = std::move(sources.front().comments);
        sources = {std::move(*own)};
    }
    return search;
}

std::optional<TritonSource> findTritonSource(const TritonSourceQuery& query,
                                             const SourcePlaces& places, const Job& job) {
    std::error_code ignored;
    if (!places.sourceDir.empty() && !fs::is_directory(places.sourceDir, ignored)) {
        throw Error(fmt::format("Cannot look for Triton source in {}: it is not a folder.",
                                quotedPath(places.sourceDir)));
    }
    const auto sourcesIn = [&](const SourcePlaces& where) {
        return searchSources({&query, 1}, where, job).matches.front().sources;
    };
    const std::vector<TritonSource> found = sourcesIn(places);
    if (found.empty()) return std::nullopt;
    if (found.size() > 1) {
        throw Error(
            fmt::format("Both {} and {} define {}, and the trace does not say which ran. "
                        "Give a folder that holds only the right one.",
                        quotedPath(found[0].file), quotedPath(found[1].file), query.kernel));
    }
    TritonSource source = found.front();
    const fs::path folder = source.file.parent_path();
    if (source.comments.empty() && !cacheFolderOf(source.file).empty() &&
        folder.filename() == cacheFolderOf(source.file)) {
        for (const TritonSource& cached : sourcesIn({folder.parent_path()}))
            source.comments = cached.comments;
    }
    return source;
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
