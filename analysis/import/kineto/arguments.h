#pragma once

#include "analysis/trace/facts.h"

// What the profiler's `args` mean. Each `arguments` is a JSON object or empty, and nonsense in it
// leaves a fact unknown.
namespace roofwalk {

// Whether the two parsers below read this key. Ids and addresses would make every call distinct.
bool isFactArgument(std::string_view key);

OpFacts parseOpFacts(std::string_view arguments);
LaunchFacts parseLaunchFacts(std::string_view name, std::string_view arguments);

}  // namespace roofwalk
