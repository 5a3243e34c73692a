#include "analysis/profile/pattern_slips.h"

#include <map>

#include <fmt/format.h>

#include "analysis/base/glob.h"
#include "analysis/base/spelling.h"
#include "analysis/base/text.h"
#include "analysis/base/unicode.h"

namespace roofwalk {
namespace {

// Of one rule; each costs a few passes over the run's names.
constexpr std::size_t kMostPatternsTried = 8;

// Names of one sort, as patterns see them and as messages show them.
class NameList {
public:
    void add(std::string_view name, std::string_view shown) {
        m_names.try_emplace(toLower(name), shown);
    }

    std::optional<std::string_view> match(std::string_view pattern) const {
        for (const auto& [name, shown] : m_names) {
            if (matchesGlob(pattern, name)) return shown;
        }
        return std::nullopt;
    }

    std::optional<std::string_view> nearest(std::string_view pattern) const {
        std::vector<std::string_view> names;
        for (const auto& [name, shown] : m_names) names.push_back(shown);
        return nearestSpelling(pattern, names);
    }

private:
    std::map<std::string, std::string_view> m_names;
};

struct RunNames {
    NameList owners;  // ops that own work
    NameList kernels;
    NameList allOps;
    NameList scopes;  // modules and annotations
};

RunNames namesIn(const Profile& profile) {
    RunNames names;
    for (const OpGroup& group : profile.groups) {
        if (group.owner == Owner::Op) names.owners.add(group.name, group.name);
    }
    for (const KernelName& kernel : profile.kernelNames) {
        for (const std::string* name : {&kernel.shortName, &kernel.qualifiedName, &kernel.full})
            names.kernels.add(*name, kernel.shortName);
    }
    Table<StringId, bool> isOp(profile.trace.strings.size());
    for (const Thread& thread : profile.trace.threads) {
        for (const StringId op : thread.ops.name) isOp[op] = true;
    }
    for (const StackId id : profile.stacks.ids()) {
        const StackNode& node = profile.stacks[id];
        const std::string_view name = profile.text(node.name);
        if (node.kind == FrameKind::Op) isOp[node.name] = true;
        if (node.kind == FrameKind::Annotation) names.scopes.add(name, name);
        if (node.kind == FrameKind::Module) names.scopes.add(moduleClass(name), name);
    }
    for (const StringId id : isOp.ids()) {
        if (isOp[id]) names.allOps.add(profile.text(id), profile.text(id));
    }
    return names;
}

bool looksLikeRegex(std::string_view pattern) {
    return containsAny(pattern, {".*", ".+", "\\", "|", "?", "["}) || pattern.starts_with('^') ||
           pattern.ends_with('$');
}

// A loose reading, in which a class, a repeat or a choice stands for any text.
std::string globOfRegex(std::string_view regex) {
    std::string glob;
    for (std::size_t at = 0; at < regex.size(); ++at) {
        char next = regex[at];
        if (next == '^' || next == '$') continue;
        if (next == '[' || next == '(') {
            at = std::min(regex.find(next == '[' ? ']' : ')', at), regex.size());
            next = '*';
        } else if (next == '\\' && at + 1 < regex.size()) {
            next = contains("dws", regex.substr(++at, 1)) ? '*' : regex[at];
        } else if (next == '.' || next == '+' || next == '?') {
            next = '*';
        }
        if (next != '*' || !glob.ends_with('*')) glob += next;
    }
    return glob;
}

// "torch.ops.aten.mm.default" and "torch.mm" are both "aten::mm".
std::string opOfPythonName(std::string_view name) {
    if (name.starts_with("torch.ops.")) name.remove_prefix(std::string_view("torch.ops.").size());
    const std::vector<std::string_view> parts = split(name, '.');
    if (parts.size() < 2) return std::string(name);
    if (contains(parts[0], "::")) return std::string(parts[0]);  // the rest is an overload
    if (isOneOf(parts[0], {"torch", "f", "nn"})) return fmt::format("aten::{}", parts.back());
    return fmt::format("{}::{}", parts[0], parts[1]);
}

std::string withStars(std::string_view pattern) {
    return fmt::format("{}{}{}", pattern.starts_with('*') ? "" : "*", pattern,
                       pattern.ends_with('*') ? "" : "*");
}

struct Respelling {
    std::string slip;  // empty for the pattern as it stands
    std::string pattern;
};

constexpr std::string_view kRegexSlip =
    "patterns are no regular expressions, and only * is special";

// The likeliest first.
std::vector<Respelling> respellingsOf(const std::string& pattern) {
    std::vector<Respelling> all{{"", pattern}};
    if (looksLikeRegex(pattern)) {
        const bool isGrouped = contains(pattern, "(");
        for (const std::string_view choice : split(pattern, isGrouped ? '\0' : '|')) {
            all.push_back({std::string(kRegexSlip), globOfRegex(choice)});
            if (all.size() > kMostPatternsTried) break;
        }
    } else if (contains(pattern, ".")) {
        all.push_back({"the profiler spells ops as namespace::name", opOfPythonName(pattern)});
    } else if (!contains(pattern, "::")) {
        all.push_back({"an op's name starts with its namespace", "aten::" + pattern});
    }
    for (std::size_t row = 0, count = all.size(); row < count; ++row) {
        all.push_back({all[row].slip.empty() ? "a pattern must match a whole name" : all[row].slip,
                       withStars(all[row].pattern)});
    }
    std::erase_if(all, [](const Respelling& one) {
        return !one.slip.empty() && one.pattern.find_first_not_of('*') == std::string::npos;
    });
    return all;
}

std::string adviceText(std::vector<std::string> slips, std::string_view pattern, bool isOp,
                       std::string_view name) {
    std::erase(slips, "");
    return fmt::format("{}; {} under \"{}\" would match {}", join(slips, ", and "),
                       quotedName(pattern), isOp ? "ops" : "kernels", quotedName(name));
}

std::string respeltAdvice(const std::string& pattern, bool isOp, const RunNames& names) {
    const NameList& own = isOp ? names.owners : names.kernels;
    const NameList& other = isOp ? names.kernels : names.owners;
    for (const auto& [slip, respelt] : respellingsOf(pattern)) {
        if (const auto name = own.match(respelt))
            return slip.empty() ? "" : adviceText({slip}, respelt, isOp, *name);
        if (const auto name = other.match(respelt)) {
            return adviceText({slip, isOp ? "it names a kernel" : "it names an op"}, respelt, !isOp,
                              *name);
        }
        if (!slip.empty() || !isOp) continue;
        if (const auto name = names.allOps.match(respelt))
            return fmt::format("it matches {}, which launches no work itself", quotedName(*name));
        if (const auto name = names.scopes.match(respelt))
            return fmt::format("{} is a module or an annotation, not an op", quotedName(*name));
    }
    if (const auto name = own.nearest(pattern))
        return fmt::format("the nearest name is {}", quotedName(*name));
    return {};
}

}  // namespace

std::string patternSlip(const Rule& rule, const Profile& profile) {
    const RunNames names = namesIn(profile);
    bool sawRegex = false;
    for (const bool isOp : {true, false}) {
        const std::vector<std::string>& patterns = isOp ? rule.ops : rule.kernels;
        for (std::size_t at = 0; at < std::min(patterns.size(), kMostPatternsTried); ++at) {
            if (std::string advice = respeltAdvice(patterns[at], isOp, names); !advice.empty())
                return advice;
            sawRegex |= looksLikeRegex(patterns[at]);
        }
    }
    return std::string(sawRegex ? kRegexSlip : "");
}

bool matchesKernel(const std::vector<std::string>& patterns, const KernelName& kernel) {
    return firstMatch(patterns, toLower(kernel.shortName)) ||
           firstMatch(patterns, toLower(kernel.qualifiedName)) ||
           firstMatch(patterns, toLower(kernel.full));
}

std::string quotedName(std::string_view name) {
    return fmt::format("'{}'", elide(name, 80));
}

}  // namespace roofwalk
