#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/query/filters.h"
#include "analysis/report/json/whatif_json.h"
#include "analysis/report/pages/whatif_page.h"
#include "app/cli/input.h"

namespace roofwalk::cli {
namespace {

constexpr std::string_view kKnownChanges =
    "graph, compile, no-sync, loader, faster:TEXT=N or finding:ID";
constexpr std::pair<std::string_view, bool Change::*> kChangeFlags[] = {
    {"graph", &Change::capturesGraph},
    {"compile", &Change::compiles},
    {"no-sync", &Change::dropsSyncs},
    {"loader", &Change::dropsLoader},
};
constexpr double kLeastSpeedUp = 0.1;

struct WhatIfOptions : InputOptions {
    std::vector<std::string> changes;
};

// A --change, as far as it can be understood before the input is read.
struct AskedChange {
    std::string name;
    Change flags;
    std::string search;
    double speedUp = 1;
    std::string finding;
};

std::vector<std::string> changeChoices() {
    std::vector<std::string> names{"faster:", "finding:"};
    for (const auto& [key, flag] : kChangeFlags) names.emplace_back(key);
    return names;
}

AskedChange askedSpeedUp(const std::string& name, std::string_view rest) {
    const std::size_t equals = rest.rfind('=');
    const std::string_view search = trim(rest.substr(0, equals));
    const auto speedUp =
        equals == std::string_view::npos ? std::nullopt : parseReal(rest.substr(equals + 1));
    if (search.empty() || !speedUp || *speedUp < kLeastSpeedUp) {
        throw UsageError(fmt::format(
            "'{}' needs a text to search for, and how many times as fast its kernels become, from "
            "{} up: faster:gemm=2.",
            name, kLeastSpeedUp));
    }
    return {.name = name, .search = std::string(search), .speedUp = *speedUp};
}

AskedChange askedChange(const std::string& name) {
    AskedChange asked{name};
    for (const auto& [key, flag] : kChangeFlags) {
        if (name != key) continue;
        asked.flags.*flag = true;
        return asked;
    }
    const std::string rest = name.substr(name.find(':') + 1);
    if (name.starts_with("faster:")) return askedSpeedUp(name, rest);
    if (name.starts_with("finding:") && !rest.empty()) return {.name = name, .finding = rest};
    throw UsageError(fmt::format("'{}' is no change. Choose {}.", name, kKnownChanges));
}

Change speedUpOf(const Profile& profile, const AskedChange& asked) {
    const Filter search{FilterKind::Search, asked.search};
    const std::vector<EventId> events = matchingEvents(profile, {&search, 1});
    const auto left = static_cast<float>(1 / asked.speedUp);
    return changeOfEvents(events, {.remaining = {left, left, left}});
}

int runWhatIf(const WhatIfOptions& options, Console& console) {
    std::vector<AskedChange> asked;
    for (const std::string& name : options.changes) asked.push_back(askedChange(name));
    const Breakdown breakdown = openForWholeSteps(options, console).breakdown;

    std::optional<Findings> findings;
    std::vector<NamedChange> changes;
    for (const AskedChange& one : asked) {
        if (one.finding.empty()) {
            changes.push_back(
                {one.name, one.search.empty() ? one.flags : speedUpOf(*breakdown.profile, one)});
            continue;
        }
        if (!findings) findings = findingsOf(breakdown);
        changes.push_back({one.name, chosenFinding(*findings, one.finding).fix});
    }
    const WhatIf answer = whatIf(breakdown.stepModel, changes);
    if (options.json) {
        console.out << whatIfJson(breakdown, answer);
    } else {
        console.print(whatIfPage(breakdown, answer));
    }
    return kExitDone;
}

}  // namespace

Command whatIfCommand() {
    const auto options = std::make_shared<WhatIfOptions>();
    const Option change{"--change",
                        "CHANGE",
                        fmt::format("One of {}; repeat it to combine them", kKnownChanges),
                        &options->changes,
                        false,
                        changeChoices};
    return {"whatif", "The step's critical path, and its time after some changes",
            withInput(*options, {change}),
            [options](Console& console) { return runWhatIf(*options, console); }};
}

}  // namespace roofwalk::cli
