#pragma once

#include <compare>
#include <memory>

#include "analysis/profile/stacks.h"

namespace roofwalk {

// Module classes, each inside the one before. A path shares its outer part with others, so that
// making, copying and comparing one cost the same however deep it is.
class ModulePath {
public:
    ModulePath with(std::string_view innerClass) const;

    bool empty() const { return m_link == nullptr; }
    // Both are empty for an empty path.
    std::string_view innermost() const;
    ModulePath outer() const;
    std::vector<std::string> classes() const;  // outermost first

    // Stands for the path, in any run: its text, or a digest where that would be long.
    std::string_view key() const;
    bool operator==(const ModulePath& other) const { return key() == other.key(); }
    std::strong_ordering operator<=>(const ModulePath& other) const {
        return key() <=> other.key();
    }

private:
    struct Link;
    std::shared_ptr<const Link> m_link;
};

// Where in the user's model a stack is.
struct CallSite {
    ModulePath modules;
    std::string frame;  // the innermost Python frame outside the framework and decorators

    bool empty() const { return modules.empty() && frame.empty(); }
    bool operator==(const CallSite&) const = default;
};

enum class SiteId : std::uint32_t {};  // equal for equal sites

// The call site of every stack in a finished call tree.
class CallSites {
public:
    CallSites() = default;
    CallSites(const Stacks& stacks, const StringPool& strings);

    SiteId idOf(StackId stack) const {
        return stack == kNone<StackId> ? SiteId{} : m_siteOfStack[stack];
    }
    const CallSite& operator[](StackId stack) const { return m_sites[idOf(stack)]; }

private:
    Table<SiteId, CallSite> m_sites = Table<SiteId, CallSite>(1);  // the first is empty
    Table<StackId, SiteId> m_siteOfStack;
};

std::string modulePath(const CallSite& site);  // "BertModel > BertLayer > BertSelfAttention"
// "BertSelfAttention, modeling_bert.py:200"; empty for an empty site.
std::string callSiteText(const CallSite& site);
// The whole module path, then the frame.
std::string fullCallSiteText(const CallSite& site);

}  // namespace roofwalk
