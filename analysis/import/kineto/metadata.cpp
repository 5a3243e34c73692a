#include "analysis/import/kineto/metadata.h"

#include <set>

#include <nlohmann/json.hpp>

#include "analysis/base/json_fields.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

std::optional<std::int64_t> integerMember(const nlohmann::json& object, const char* key) {
    const nlohmann::json& value = field(object, key);
    if (value.is_string()) return parseInteger(value.get_ref<const std::string&>());
    if (!value.is_number() || std::abs(value.get<double>()) > 1e18) return std::nullopt;
    return value.get<std::int64_t>();
}

DeviceProperties readDeviceProperties(const nlohmann::json& entry) {
    const auto small = [&](const char* key) {
        return static_cast<int>(
            std::clamp<std::int64_t>(integerMember(entry, key).value_or(0), 0, 1 << 24));
    };

    DeviceProperties device{
        .id = integerMember(entry, "id").value_or(0),
        .name = textField(entry, "name"),
        .memoryBytes = integerMember(entry, "totalGlobalMem").value_or(0),
        .computeMajor = small("computeMajor"),
        .computeMinor = small("computeMinor"),
        .units = small("numSms"),
        .warpSize = small("warpSize"),
        .maxThreadsPerUnit = small("maxThreadsPerMultiprocessor"),
        .sharedMemoryPerUnit = std::max(small("sharedMemPerMultiprocessor"),
                                        small("maxSharedMemoryPerMultiProcessor")),
        .sharedMemoryPerBlockOptIn = small("sharedMemPerBlockOptin"),
    };
    // PyTorch's Python exporter leaves out numSms, and writes it in this field. No GPU has as
    // many SMs as an SM has threads.
    if (device.units == 0 && device.maxThreadsPerUnit < 1024) {
        device.units = std::exchange(device.maxThreadsPerUnit, 0);
    }
    return device;
}

// Gloo's groups run nothing on a GPU.
std::vector<Subgroup> readSubgroups(const nlohmann::json& info) {
    std::vector<Subgroup> subgroups;
    std::set<std::string> seen;
    for (const nlohmann::json& group : listField(info, "pg_config")) {
        const std::string backends = textField(group, "backend_config");
        if (contains(backends, "gloo") && !contains(backends, "ccl")) continue;
        const std::int64_t size = integerMember(group, "pg_size").value_or(0);
        if (size < 2 || !(size < integerMember(info, "world_size"))) continue;
        // A list, or the text of one.
        std::string ranks = dumpJson(field(group, "ranks"), -1);
        std::erase_if(ranks, [](char c) { return c == ' ' || c == '"'; });
        if (seen.insert(ranks).second) subgroups.push_back({size, std::move(ranks)});
    }
    return subgroups;
}

}  // namespace

bool isTopLevelKey(std::string_view key) {
    return isOneOf(key, {"traceEvents", "deviceProperties", "distributedInfo", "schemaVersion",
                         "displayTimeUnit", "baseTimeNanoseconds", "traceName"});
}

void readMetadata(std::string_view key, std::string_view json, Trace& trace) {
    const auto parsed = [&] { return nlohmann::json::parse(json, nullptr, false); };
    if (key == "synthetic") {
        trace.synthetic = json == "true";
    } else if (key == "distributedInfo") {
        const nlohmann::json info = parsed();
        trace.rank = integerMember(info, "rank");
        trace.worldSize = integerMember(info, "world_size");
        trace.subgroups = readSubgroups(info);
    } else if (key == "deviceProperties") {
        for (const nlohmann::json& entry : parsed()) {
            if (entry.is_object()) trace.deviceProperties.push_back(readDeviceProperties(entry));
        }
    }
}

}  // namespace roofwalk
