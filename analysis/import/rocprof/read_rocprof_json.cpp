// rocprofv3's JSON: one entry for each process, whose records name things by number.
#include <deque>
#include <map>
#include <utility>

#include <fmt/format.h>
#include <simdjson.h>

#include "analysis/base/json_fields.h"
#include "analysis/base/text.h"
#include "analysis/import/importers.h"
#include "analysis/import/kineto/json_repair.h"
#include "analysis/import/rocprof/rocprof_writer.h"
#include "analysis/import/stream/json_stream.h"

namespace roofwalk {
namespace {

constexpr std::string_view kRocprofRoot = "rocprofiler-sdk-tool";

// Holds an error where the path to it is not there.
using JsonNode = simdjson::simdjson_result<simdjson::dom::element>;

std::int64_t integerAt(JsonNode node) {
    std::int64_t value = 0;
    return node.get_int64().get(value) == simdjson::SUCCESS ? value : kAbsent;
}

std::string_view textAt(JsonNode node) {
    std::string_view text;
    return node.get_string().get(text) == simdjson::SUCCESS ? text : std::string_view();
}

template <typename Visit>
void forEachAt(JsonNode node, Visit visit) {
    simdjson::dom::array list;
    if (node.get_array().get(list) != simdjson::SUCCESS) return;
    for (const simdjson::dom::element element : list)
        visit(JsonNode(simdjson::dom::element(element)));
}

Extents extentsAt(JsonNode node) {
    return {integerAt(node["x"]), integerAt(node["y"]), integerAt(node["z"])};
}

TimedRecord timedRecordAt(JsonNode record) {
    return {.start = integerAt(record["start_timestamp"]),
            .end = integerAt(record["end_timestamp"]),
            .correlation = integerAt(record["correlation_id"]["internal"])};
}

// One process's entry. Its records wait here for the tables that explain them, which come later if
// a tool has sorted the keys.
class RocprofEntry {
public:
    void setPid(std::int64_t pid) { m_pid = static_cast<std::uint32_t>(pid); }

    void addAgent(std::string_view text, RocprofWriter& writer) {
        constexpr std::int64_t kGpuType = 2;
        const nlohmann::json agent = nlohmann::json::parse(text, nullptr, false);
        if (countField(agent, "type") != kGpuType) return;
        const std::int64_t number =
            countField(agent, "gpu_index")
                .value_or(countField(agent, "logical_node_type_id").value_or(0));
        m_gpuOfAgent[countField(field(agent, "id"), "handle").value_or(0)] = number;
        writer.addGpu(number, textField(agent, "product_name"), agent);
    }

    void addKind(JsonNode kind) {
        RecordKind& added = m_kinds.emplace_back(RecordKind{m_texts.store(textAt(kind["kind"]))});
        forEachAt(kind["operations"],
                  [&](JsonNode name) { added.operations.push_back(m_texts.store(textAt(name))); });
    }

    void addLabel(JsonNode label) {
        m_labels[integerAt(label["key"])] = m_texts.store(textAt(label["value"]));
    }

    void addSymbol(JsonNode symbol) {
        std::string_view name = textAt(symbol["formatted_kernel_name"]);
        if (name.empty()) name = textAt(symbol["kernel_name"]);
        m_symbols[integerAt(symbol["kernel_id"])] = {m_texts.store(name),
                                                     integerAt(symbol["arch_vgpr_count"]),
                                                     integerAt(symbol["accum_vgpr_count"])};
    }

    void addRegion(JsonNode record) {
        Region& region = m_regions.emplace_back(
            Region{operationAt(record), timedRecordAt(record),
                   integerAt(record["correlation_id"]["ancestor"]),
                   static_cast<std::uint32_t>(integerAt(record["thread_id"]))});
        forEachAt(record["args"], [&](JsonNode argument) {
            if (textAt(argument["name"]) == "kind")
                region.direction = directionOfHipKind(textAt(argument["value"]));
        });
    }

    void addDispatch(JsonNode record) {
        JsonNode info = record["dispatch_info"];
        m_dispatches.emplace_back(
            integerAt(info["kernel_id"]),
            RocprofDispatch{timedRecordAt(record), integerAt(info["agent_id"]["handle"]),
                            integerAt(info["queue_id"]["handle"]),
                            integerAt(record["stream_id"]["handle"]), extentsAt(info["grid_size"]),
                            extentsAt(info["workgroup_size"]),
                            integerAt(info["group_segment_size"])});
    }

    void addCopy(JsonNode record) {
        m_copies.emplace_back(
            operationAt(record),
            RocprofCopy{timedRecordAt(record), integerAt(record["src_agent_id"]["handle"]),
                        integerAt(record["dst_agent_id"]["handle"]),
                        integerAt(record["stream_id"]["handle"]), integerAt(record["bytes"])});
    }

    void writeTo(RocprofWriter& writer, std::uint32_t place, const Job& job) {
        const ProcessKey process{place, m_pid};
        for (const Region& region : m_regions) {
            job.checkStop();
            const auto [category, function] = namesOf(region.operation);
            const TimedRecord& call = region.record;
            const auto label = m_labels.find(call.correlation);
            writer.addRegion({{process, region.tid},
                              category,
                              function,
                              label == m_labels.end() ? "" : label->second,
                              call.start,
                              call.end,
                              call.correlation,
                              region.caller,
                              region.direction});
        }
        for (auto& [kernel, dispatch] : m_dispatches) {
            job.checkStop();
            const KernelEntry& symbol = m_symbols[kernel];
            dispatch.record.name = writer.name(symbol.name);
            dispatch.vectorRegisters = symbol.vectorRegisters;
            dispatch.accumulators = symbol.accumulators;
            dispatch.device = gpuOfAgent(dispatch.device);
            writer.addDispatch(process, dispatch);
        }
        for (auto& [operation, copy] : m_copies) {
            copy.record.name = writer.name(namesOf(operation).second);
            copy.source = gpuOfAgent(copy.source);
            copy.target = gpuOfAgent(copy.target);
            writer.addCopy(process, copy);
        }
    }

private:
    struct Operation {
        std::int64_t kind = kAbsent;
        std::int64_t number = kAbsent;
    };
    struct RecordKind {
        std::string_view name;
        std::vector<std::string_view> operations;
    };
    struct KernelEntry {
        std::string_view name = kUnnamedRecord;
        std::int64_t vectorRegisters = kAbsent;
        std::int64_t accumulators = kAbsent;
    };
    struct Region {
        Operation operation;
        TimedRecord record;
        std::int64_t caller = kAbsent;
        std::uint32_t tid = 0;
        CopyDirection direction = CopyDirection::Unknown;
    };

    static Operation operationAt(JsonNode record) {
        return {integerAt(record["kind"]), integerAt(record["operation"])};
    }

    // Of its kind, and its own.
    std::pair<std::string_view, std::string_view> namesOf(Operation operation) const {
        if (operation.kind < 0 || operation.kind >= std::ssize(m_kinds))
            return {kUnnamedRecord, kUnnamedRecord};
        const RecordKind& kind = m_kinds[operation.kind];
        const bool isListed =
            operation.number >= 0 && operation.number < std::ssize(kind.operations);
        return {kind.name, isListed ? kind.operations[operation.number] : kUnnamedRecord};
    }

    std::int64_t gpuOfAgent(std::int64_t handle) const {
        const auto found = m_gpuOfAgent.find(handle);
        return found == m_gpuOfAgent.end() ? kAbsent : found->second;
    }

    std::uint32_t m_pid = 0;
    TextArena m_texts;
    std::map<std::int64_t, std::int64_t> m_gpuOfAgent;
    std::vector<RecordKind> m_kinds;
    std::unordered_map<std::int64_t, std::string_view> m_labels;  // by correlation id
    std::unordered_map<std::int64_t, KernelEntry> m_symbols;
    std::deque<Region> m_regions;
    // Until they are written, these have agents' handles in place of GPUs' numbers.
    std::deque<std::pair<std::int64_t, RocprofDispatch>> m_dispatches;  // with its symbol
    std::deque<std::pair<Operation, RocprofCopy>> m_copies;
};

class RocprofJsonReader {
public:
    RocprofJsonReader(ByteSource& source, const Job& job, std::size_t chunkBytes)
        : m_source(source), m_job(job), m_json(source, job, chunkBytes) {}

    Trace read() {
        std::optional<Defect> ending;
        try {
            m_json.forEachMember([&](const std::string& key) {
                key == kRocprofRoot ? m_json.forEachElement([&] { readEntry(); }) : m_json.skip();
            });
            if (!m_json.isAtEnd()) ending = Defect::TrailingData;
        } catch (const JsonStream::Broken& broken) {
            ending = broken.defect;
            writeEntry();
            if (m_writer.empty())
                throw Unreadable(
                    "it is rocprofv3's JSON, but cut short or damaged before its first record");
        }
        if (ending && ending != m_source.defect()) m_defects.add(*ending, m_json.offset());
        if (m_source.defect()) m_defects.add(*m_source.defect(), m_json.offset());
        return m_writer.finish(m_job, m_defects.warnings());
    }

private:
    using AddRecord = void (RocprofEntry::*)(JsonNode);

    void readEntry() {
        m_json.forEachMember([&](const std::string& key) {
            if (key == "metadata")
                return m_json.forEachMember([&](const std::string& name) { readMetadatum(name); });
            if (key == "agents")
                return m_json.forEachElement([&] { m_entry.addAgent(m_json.take(), m_writer); });
            if (key == "kernel_symbols") return readList(&RocprofEntry::addSymbol);
            if (key == "strings")
                return m_json.forEachMember(
                    [&](const std::string& name) { readList(stringsReader(name)); });
            if (key == "buffer_records")
                return m_json.forEachMember(
                    [&](const std::string& name) { readList(recordsReader(name)); });
            m_json.skip();
        });
        writeEntry();
    }

    // The rest holds the command line and the machine's name.
    void readMetadatum(std::string_view key) {
        key == "pid" ? m_entry.setPid(parseInteger(m_json.take()).value_or(0)) : m_json.skip();
    }

    static AddRecord stringsReader(std::string_view key) {
        if (key == "buffer_records") return &RocprofEntry::addKind;
        return key == "marker_api" ? &RocprofEntry::addLabel : nullptr;
    }

    static AddRecord recordsReader(std::string_view key) {
        if (key == "kernel_dispatch") return &RocprofEntry::addDispatch;
        if (key == "memory_copy") return &RocprofEntry::addCopy;
        return isOneOf(key, {"hip_api", "hsa_api", "marker_api", "rccl_api"})
                   ? &RocprofEntry::addRegion
                   : nullptr;
    }

    void readList(AddRecord add) {
        if (!add) return m_json.skip();
        m_json.forEachElement([&] {
            const std::string_view text = m_json.take();
            if (const JsonNode record = parse(text); record.error() == simdjson::SUCCESS)
                (m_entry.*add)(record);
        });
    }

    // Calls' arguments are written as they lay in memory, which need not be text.
    JsonNode parse(std::string_view text) {
        JsonNode record = m_parser.parse(text.data(), text.size());
        if (record.error() == simdjson::SUCCESS) return record;
        const std::uint64_t offset = m_json.offset() - text.size();
        const Repair repair = repairValue(text, true);
        if (repair.outcome == RepairOutcome::Complete) record = m_parser.parse(repair.json);
        record.error() == simdjson::SUCCESS ? m_defects.add(repair.defects, offset)
                                            : m_defects.add(Defect::SkippedEvent, offset);
        return record;
    }

    void writeEntry() { std::exchange(m_entry, {}).writeTo(m_writer, m_entries++, m_job); }

    ByteSource& m_source;
    const Job& m_job;
    JsonStream m_json;
    simdjson::dom::parser m_parser;
    RocprofWriter m_writer;
    RocprofEntry m_entry;
    std::uint32_t m_entries = 0;
    Defects m_defects;
};

}  // namespace

bool startsLikeRocprofJson(std::string_view head) {
    const std::string_view text = trim(head.substr(head.starts_with("\uFEFF") ? 3 : 0));
    return text.starts_with('{') &&
           trim(text.substr(1)).starts_with(fmt::format("\"{}\"", kRocprofRoot));
}

Trace readRocprofJson(ByteSource& source, const Job& job, const ReadOptions& options) {
    return RocprofJsonReader(source, job, options.chunkBytes).read();
}

}  // namespace roofwalk
