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

    // For every stack, the innermost or outermost of its nodes that is `wanted`, or none. Climbing
    // from each stack in turn would cost a deep tree its depth squared.
    template <typename Predicate>
    Table<StackId, StackId> innermost(Predicate wanted) const {
        return fold([&](StackId id, StackId outer) { return wanted(m_nodes[id]) ? id : outer; });
    }
    template <typename Predicate>
    Table<StackId, StackId> outermost(Predicate wanted) const {
        return fold([&](StackId id, StackId outer) {
            return outer == kNone<StackId> && wanted(m_nodes[id]) ? id : outer;
        });
    }

private:
    template <typename Choose>
    Table<StackId, StackId> fold(Choose choose) const {
        Table<StackId, StackId> chosen;
        for (const StackId id : ids()) {
            const StackId parent = m_nodes[id].parent;
            chosen.add(choose(id, parent == kNone<StackId> ? parent : chosen[parent]));
        }
        return chosen;
    }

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
std::string fileAndLine(const SourceLine& source);  // "file.py:123"

bool isModuleFrame(std::string_view frame);
// "nn.Module: Linear_3" is the instance "Linear_3" of the class "Linear".
std::string_view moduleInstance(std::string_view frame);
std::string_view moduleClass(std::string_view frame);
// A built-in function, or a line of PyTorch, Triton or Python's own call plumbing.
bool isFrameworkFrame(std::string_view frame);
// A decorator's frame, which says nothing of what it wraps.
bool isDecoratorFrame(std::string_view frame);
// A frame or an annotation in which the program waits for its next batch.
bool isLoaderFrame(std::string_view frame);
// A line inside NumPy, SciPy, Pillow or the like.
bool isLibraryFrame(std::string_view frame);

std::string frameText(std::string_view frame);  // "modeling_bert.py:200 forward"

}  // namespace roofwalk
