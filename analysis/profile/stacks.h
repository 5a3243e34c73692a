#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/base/string_pool.h"

namespace roofwalk {

enum class FrameKind : std::uint8_t { Python, Module, Annotation, Op };

// A node of the call tree. Its id stands for the whole stack from the root down to it.
struct StackNode {
    StackId parent = kNone<StackId>;  // always a smaller id
    StringId name{};                  // "model.py(12): forward", "nn.Module: Linear_3", "aten::mm"
    FrameKind kind = FrameKind::Python;
};

// The call tree of a run: Python frames, modules, annotations and ops, merged over all threads.
// kNone<StackId> is the empty stack.
class Stacks {
public:
    StackId child(StackId parent, StringId name, FrameKind kind);

    const StackNode& operator[](StackId id) const { return m_nodes[id]; }
    std::size_t size() const { return m_nodes.size(); }
    auto ids() const { return m_nodes.ids(); }

    bool has(FrameKind kind) const;
    // The nodes of a stack, outermost first.
    std::vector<StackId> chain(StackId stack) const;

private:
    Table<StackId, StackNode> m_nodes;
    Memo<3, StackId> m_children;
};

// "path/file.py(123): function", taken apart.
struct SourceLine {
    std::string_view file;
    std::int64_t line = 0;
    std::string_view function;
};
std::optional<SourceLine> parseSourceLine(std::string_view frame);

bool isModuleFrame(std::string_view frame);
// "nn.Module: Linear_3" is "Linear".
std::string_view moduleClass(std::string_view frame);
// A built-in function, or a line of PyTorch, Triton or Python's own call plumbing.
bool isFrameworkFrame(std::string_view frame);
// A line inside NumPy, SciPy, Pillow or the like.
bool isLibraryFrame(std::string_view frame);

// Where in the user's model a stack is.
struct CallSite {
    std::vector<std::string> modules;  // class names, outermost first
    std::string frame;                 // the innermost Python frame outside the framework

    bool empty() const { return modules.empty() && frame.empty(); }
    bool operator==(const CallSite&) const = default;
};
CallSite callSiteOf(const Stacks& stacks, const StringPool& strings, StackId stack);

std::string frameText(std::string_view frame);  // "modeling_bert.py:200 forward"
std::string modulePath(const CallSite& site);   // "BertModel > BertLayer > BertSelfAttention"
// "BertSelfAttention, modeling_bert.py:200"; empty for an empty site.
std::string callSiteText(const CallSite& site);

// The whole module path, then the frame.
std::string fullCallSiteText(const CallSite& site);

}  // namespace roofwalk
