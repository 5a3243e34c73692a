#include "analysis/replay/replay_script.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/base/resources.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// Each uses only those before it.
constexpr std::string_view kScriptParts[] = {
    "bench",     "shrinking", "inputs",    "calling",    "steps",        "softmax",
    "attention", "norms",     "fusions",   "fragment",   "binding",      "originals",
    "grids",     "launcher",  "baselines", "custom_ops", "interpreting", "isolating",
    "sweeping",  "belonging", "tuning",    "main"};

// The first part imports torch itself, to say what to do if it is missing.
bool isAlreadyInScript(std::string_view module) {
    return isOneOf(module, {"__future__", "torch"}) || std::ranges::count(kScriptParts, module) > 0;
}

// A part without its imports, which it adds to `imports`.
std::string bodyOfPart(std::string_view part, std::set<std::string_view>& imports) {
    std::string body;
    for (const std::string_view line :
         split(resource(fmt::format("replay/parts/{}.py", part)), '\n')) {
        if (line.starts_with("import ") || line.starts_with("from ")) {
            if (!isAlreadyInScript(split(line, ' ')[1])) imports.insert(line);
        } else if (!line.empty() || !body.ends_with("\n\n\n")) {
            body.append(line).append("\n");
        }
    }
    return std::string(trim(body));
}

}  // namespace

std::string replayScript() {
    std::set<std::string_view> imports;
    std::vector<std::string> bodies;
    for (const std::string_view part : kScriptParts) bodies.push_back(bodyOfPart(part, imports));
    return fmt::format("{}\n{}\n\n{}\n", resource("replay/head.py"), fmt::join(imports, "\n"),
                       join(bodies, "\n\n\n"));
}

}  // namespace roofwalk
