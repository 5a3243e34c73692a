#include "analysis/profile/stacks.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

constexpr std::string_view kModulePrefix = "nn.Module: ";

std::string_view baseName(std::string_view file) {
    return file.substr(file.find_last_of("/\\") + 1);
}

// The profiler strips sys.path from file names, but older versions do not.
bool isInPackage(std::string_view file, std::string_view package) {
    for (const std::string_view root : {"site-packages", "dist-packages"}) {
        const std::size_t at = file.rfind(root);
        if (at != std::string_view::npos)
            file.remove_prefix(std::min(at + root.size() + 1, file.size()));
    }
    return file.starts_with(package) && file.find_first_of("/\\") == package.size();
}

}  // namespace

StackId Stacks::child(StackId parent, StringId name, FrameKind kind) {
    return m_children.get([&] { return m_nodes.add({parent, name, kind}); }, parent, name, kind);
}

bool Stacks::has(FrameKind kind) const {
    return std::ranges::find(m_nodes, kind, &StackNode::kind) != m_nodes.end();
}

std::vector<StackId> Stacks::chain(StackId stack) const {
    std::vector<StackId> nodes;
    for (; stack != kNone<StackId>; stack = m_nodes[stack].parent) nodes.push_back(stack);
    std::ranges::reverse(nodes);
    return nodes;
}

std::optional<SourceLine> parseSourceLine(std::string_view frame) {
    const std::size_t close = frame.rfind("): ");
    const std::size_t open = frame.rfind('(', close);
    if (close == std::string_view::npos || open == std::string_view::npos) return std::nullopt;
    const auto line = parseInteger(frame.substr(open + 1, close - open - 1));
    if (!line) return std::nullopt;
    return SourceLine{frame.substr(0, open), *line, frame.substr(close + 3)};
}

std::string fileAndLine(const SourceLine& source) {
    return fmt::format("{}:{}", baseName(source.file), source.line);
}

bool isModuleFrame(std::string_view frame) {
    return frame.starts_with(kModulePrefix);
}

std::string_view moduleInstance(std::string_view frame) {
    return isModuleFrame(frame) ? frame.substr(kModulePrefix.size()) : frame;
}

std::string_view moduleClass(std::string_view frame) {
    frame = moduleInstance(frame);
    const std::size_t underscore = frame.rfind('_');
    const bool numbered =
        underscore != std::string_view::npos && parseInteger(frame.substr(underscore + 1));
    return numbered ? frame.substr(0, underscore) : frame;
}

bool isFrameworkFrame(std::string_view frame) {
    if (isModuleFrame(frame)) return false;
    const auto source = parseSourceLine(frame);
    if (!source) return frame.starts_with('<');
    const std::string_view file = source->file;
    // "<string>" is also `python -c`, whose top level is the user's.
    if (file == "<string>") return source->function != "<module>";
    return isInPackage(file, "torch") || isInPackage(file, "triton") ||
           file.starts_with("<frozen") || file.starts_with("<eval_with_key>") ||
           contains(file, "torchinductor_") ||
           isOneOf(baseName(file), {"contextlib.py", "functools.py", "runpy.py", "threading.py"});
}

bool isDecoratorFrame(std::string_view frame) {
    const auto source = parseSourceLine(frame);
    return source &&
           isOneOf(source->function, {"wrapper", "_wrapper", "wrapper_fn", "wrapped", "wrapped_fn",
                                      "wrapped_func", "decorated", "new_forward"});
}

bool isLoaderFrame(std::string_view frame) {
    return frame.starts_with("enumerate(DataLoader)") ||
           containsAny(frame, {"utils/data/dataloader.py", "torchdata/", "nvidia/dali/plugin/"});
}

bool isLibraryFrame(std::string_view frame) {
    constexpr std::array kPackages{"numpy", "scipy",          "PIL", "pandas", "sklearn",
                                   "cv2",   "multiprocessing"};
    return std::ranges::any_of(kPackages,
                               [&](const char* package) { return isInPackage(frame, package); });
}

std::string frameText(std::string_view frame) {
    if (isModuleFrame(frame)) return std::string(moduleClass(frame));
    const auto source = parseSourceLine(frame);
    return source ? fmt::format("{} {}", fileAndLine(*source), source->function)
                  : std::string(frame);
}

}  // namespace roofwalk
