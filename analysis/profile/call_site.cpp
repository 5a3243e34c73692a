#include "analysis/profile/call_site.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

constexpr std::string_view kModuleSeparator = " > ";
constexpr std::size_t kLongestModuleKey = 400;  // bytes; enough for the paths of ordinary models

}  // namespace

struct ModulePath::Link {
    std::shared_ptr<const Link> outer;
    std::string className;
    std::string key;

    // Left to itself, freeing a path would recurse as deep as the path is.
    ~Link() {
        while (outer.use_count() == 1) outer = std::shared_ptr(outer->outer);
    }
};

ModulePath ModulePath::with(std::string_view innerClass) const {
    const auto link = std::make_shared<Link>();
    link->outer = m_link;
    link->className = innerClass;
    link->key = fmt::format("{}{}{}", key(), empty() ? "" : kModuleSeparator, innerClass);
    if (link->key.size() > kLongestModuleKey)
        link->key = fmt::format("#{:016x}", stableHash(link->key));
    ModulePath inner;
    inner.m_link = link;
    return inner;
}

std::string_view ModulePath::innermost() const {
    return empty() ? std::string_view() : m_link->className;
}

ModulePath ModulePath::outer() const {
    ModulePath path;
    if (!empty()) path.m_link = m_link->outer;
    return path;
}

std::vector<std::string> ModulePath::classes() const {
    std::vector<std::string> names;
    for (const Link* link = m_link.get(); link; link = link->outer.get())
        names.push_back(link->className);
    std::ranges::reverse(names);
    return names;
}

std::string_view ModulePath::key() const {
    return empty() ? std::string_view() : m_link->key;
}

CallSites::CallSites(const Stacks& stacks, const StringPool& strings) {
    // A site in numbers: a row of `paths`, and a frame.
    struct Parts {
        std::uint32_t path = 0;
        StringId frame{};
    };
    Table<SiteId, Parts> partsOf(1);
    std::vector<ModulePath> paths(1);
    StringPool classes;
    Memo<2, std::uint32_t> pathRows;
    Memo<2, SiteId> siteIds;
    Memo<1, bool> usersFrames;

    const auto pathInside = [&](std::uint32_t outer, std::string_view className) {
        const auto add = [&] {
            paths.push_back(paths[outer].with(className));
            return static_cast<std::uint32_t>(paths.size() - 1);
        };
        return pathRows.get(add, outer, classes.intern(className));
    };
    const auto siteOf = [&](Parts parts) {
        const auto add = [&] {
            partsOf.add(parts);
            return m_sites.add({paths[parts.path], std::string(strings[parts.frame])});
        };
        return siteIds.get(add, parts.path, parts.frame);
    };
    for (const StackId id : stacks.ids()) {
        const StackNode& node = stacks[id];
        const std::string_view name = strings[node.name];
        const auto isUsers = [&] {
            return !name.empty() && !isFrameworkFrame(name) && !isDecoratorFrame(name);
        };
        SiteId site = idOf(node.parent);
        const Parts outer = partsOf[site];
        if (node.kind == FrameKind::Module) {
            site = siteOf({pathInside(outer.path, moduleClass(name)), outer.frame});
        } else if (node.kind == FrameKind::Python && usersFrames.get(isUsers, node.name)) {
            site = siteOf({outer.path, node.name});
        }
        m_siteOfStack.add(site);
    }
}

std::string modulePath(const CallSite& site) {
    return join(site.modules.classes(), kModuleSeparator);
}

std::string callSiteText(const CallSite& site) {
    std::vector<std::string> parts;
    if (!site.modules.empty()) parts.emplace_back(site.modules.innermost());
    if (!site.frame.empty()) {
        const auto source = parseSourceLine(site.frame);
        parts.push_back(source ? fileAndLine(*source) : site.frame);
    }
    return join(parts, ", ");
}

std::string fullCallSiteText(const CallSite& site) {
    const std::string_view separator = site.modules.empty() || site.frame.empty() ? "" : ", ";
    return fmt::format("{}{}{}", modulePath(site), separator, frameText(site.frame));
}

}  // namespace roofwalk
