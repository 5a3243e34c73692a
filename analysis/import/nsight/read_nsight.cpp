// Nsight Systems' SQLite export, schemas 2 and 3. Any table may be absent. Only those named here
// are read: others hold the recorder's environment, or more samples than all the rest.
#include <algorithm>
#include <future>
#include <unordered_map>

#include <fmt/format.h>

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/import/importers.h"
#include "analysis/import/nsight/nsight_devices.h"
#include "analysis/import/recorders.h"
#include "analysis/import/records/labelled_ranges.h"

namespace roofwalk {
namespace {

constexpr std::string_view kKernelTable = "CUPTI_ACTIVITY_KIND_KERNEL";
constexpr std::string_view kCopyTable = "CUPTI_ACTIVITY_KIND_MEMCPY";
constexpr std::string_view kFillTable = "CUPTI_ACTIVITY_KIND_MEMSET";
constexpr std::string_view kGraphTable = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE";
constexpr std::string_view kRuntimeTable = "CUPTI_ACTIVITY_KIND_RUNTIME";

// A globalTid or globalPid: the machine, then 24 bits of process and 24 of thread.
ThreadKey unpackGlobalId(std::int64_t id) {
    constexpr int kBits = 24;
    constexpr std::int64_t kMask = (1 << kBits) - 1;
    return {{static_cast<std::uint32_t>(id >> 2 * kBits),
             static_cast<std::uint32_t>(id >> kBits & kMask)},
            static_cast<std::uint32_t>(id & kMask)};
}

class NsightStrings {
public:
    explicit NsightStrings(Database& database) {
        if (!database.has("StringIds"))
            throw Unreadable("it has no table StringIds, which holds every name");
        for (TableRows rows = database.select("StringIds", "id value"); rows.next();)
            m_texts.emplace(rows.integer(0), m_arena.store(rows.text(1)));
    }

    std::string_view operator[](std::int64_t id) const {
        const auto found = m_texts.find(id);
        return found == m_texts.end() ? kUnnamedRecord : found->second;
    }

private:
    TextArena m_arena;
    std::unordered_map<std::int64_t, std::string_view> m_texts;
};

LabelledRanges readNvtxRanges(Database& database, const NsightStrings& strings) {
    constexpr std::int64_t kNestedRange = 59, kFreeRange = 60;
    LabelledRanges ranges;
    TableRows rows =
        database.select("NVTX_EVENTS", "start end globalTid eventType? domainId? textId? text?");
    while (rows.next()) {
        const auto [start, end, thread, type, domain, textId] = rows.integers<6>();
        const bool isRange =
            type == kAbsent ? end != kAbsent : type == kNestedRange || type == kFreeRange;
        if (!isRange) continue;
        const std::string_view text = rows.text(6);
        ranges.add(unpackGlobalId(thread), text.empty() ? strings[textId] : text, start, end,
                   domain > 0 ? LabelledRanges::Maker::Library : LabelledRanges::Maker::Program);
    }
    return ranges;
}

// "cudaLaunchKernel_v7000"
std::string_view withoutApiVersion(std::string_view call) {
    const std::string_view stem = call.substr(0, call.find_last_not_of("0123456789") + 1);
    return stem.ends_with("_v") ? stem.substr(0, stem.size() - 2) : call;
}

// CUPTI's kinds of copy and of memory, by number. Copies are named as in PyTorch's traces.
constexpr std::pair<std::string_view, CopyDirection> kCuptiCopies[] = {
    {"Unknown", CopyDirection::Unknown}, {"HtoD", CopyDirection::ToDevice},
    {"DtoH", CopyDirection::ToHost},     {"HtoA", CopyDirection::ToDevice},
    {"AtoH", CopyDirection::ToHost},     {"AtoA", CopyDirection::OnDevice},
    {"AtoD", CopyDirection::OnDevice},   {"DtoA", CopyDirection::OnDevice},
    {"DtoD", CopyDirection::OnDevice},   {"HtoH", CopyDirection::OnHost},
    {"PtoP", CopyDirection::ToPeer},     {"HtoD", CopyDirection::ToDevice},
    {"DtoH", CopyDirection::ToHost},     {"DtoD", CopyDirection::ToPeer},  // of unified memory
};
constexpr std::string_view kCuptiMemories[] = {
    "Pageable", "Pinned", "Device", "Array", "Managed", "Device Static", "Managed Static"};

std::string_view cuptiMemoryName(std::int64_t kind) {
    return kind >= 0 && kind < std::ssize(kCuptiMemories) ? kCuptiMemories[kind] : "Unknown";
}

class NsightReader {
public:
    NsightReader(Database& database, const NsightStrings& strings, RecordWriter& writer)
        : m_database(database), m_strings(strings), m_writer(writer), m_devices(database) {
        writer.trace().header().deviceProperties = m_devices.properties();
    }

    void readAll() {
        checkLinks();
        readCalls();
        readKernels();
        readCopies();
        readFills();
        readWholeGraphs();
        readWaits();
        readOverheads("PROFILER_OVERHEAD");
        readOverheads("CUPTI_ACTIVITY_KIND_OVERHEAD");
        readThreadNames();
    }

private:
    // Every table of GPU work starts with these columns, and `more` follow them.
    static constexpr int kFirstOwnColumn = 6;
    TableRows selectWork(std::string_view table, std::string_view more) {
        return m_database.select(
            table, fmt::format("start end correlationId? globalPid? deviceId? streamId? {}", more));
    }

    void addWork(const TableRows& rows, GpuEventKind kind, StringId name, LaunchFactsId facts) {
        const auto [start, end, correlation, globalPid, ordinal, stream] =
            rows.integers<kFirstOwnColumn>();
        const ProcessKey process = unpackGlobalId(globalPid).process;
        m_writer.addWork({process, m_devices.numberOf(process, ordinal), stream}, kind,
                         {name, start, end, correlation, facts});
    }

    void checkLinks() {
        if (!m_database.has(kRuntimeTable)) return;
        const auto check = [&](std::string_view table, std::string_view column) {
            if (m_database.lacksColumn(table, column)) m_writer.leaveOutCalls(table, column);
        };
        check(kRuntimeTable, "correlationId");
        for (const std::string_view table : {kGraphTable, kFillTable, kCopyTable, kKernelTable}) {
            check(table, "correlationId");
            check(table, "globalPid");
        }
    }

    void readCalls() {
        constexpr std::int64_t kRepeatWithCallStack = 67;
        Memo<1, StringId> names;
        TableRows rows = m_database.select(kRuntimeTable,
                                           "start end globalTid nameId correlationId? eventClass?");
        while (rows.next()) {
            const auto [start, end, thread, nameId, correlation, eventClass] = rows.integers<6>();
            if (eventClass == kRepeatWithCallStack) continue;
            const auto name = [&, id = nameId] {
                return m_writer.name(withoutApiVersion(m_strings[id]));
            };
            m_writer.addCall(unpackGlobalId(thread),
                             {names.get(name, nameId), start, end, correlation});
            m_callers.insert(thread);
        }
    }

    void readKernels() {
        Memo<1, StringId> names;
        TableRows rows =
            selectWork(kKernelTable,
                       "demangledName|shortName gridX? gridY? gridZ? blockX? blockY? blockZ? "
                       "registersPerThread? staticSharedMemory? dynamicSharedMemory?");
        const auto bytes = [](std::int64_t count) {
            return std::clamp<std::int64_t>(count, 0, INT32_MAX);
        };
        while (rows.next()) {
            const auto [nameId, gridX, gridY, gridZ, blockX, blockY, blockZ, registers, fixed,
                        dynamic] = rows.integers<10>(kFirstOwnColumn);
            const auto name = [&, id = nameId] { return m_writer.name(m_strings[id]); };
            addWork(
                rows, GpuEventKind::Kernel, names.get(name, nameId),
                m_writer.kernelFacts({gridX, gridY, gridZ}, {blockX, blockY, blockZ}, registers,
                                     fixed == kAbsent ? kAbsent : bytes(fixed) + bytes(dynamic)));
        }
    }

    void readCopies() {
        Memo<3, StringId> names;
        for (TableRows rows = selectWork(kCopyTable, "bytes? copyKind? srcKind? dstKind?");
             rows.next();) {
            const auto [bytes, number, source, target] = rows.integers<4>(kFirstOwnColumn);
            const auto& kind =
                kCuptiCopies[number > 0 && number < std::ssize(kCuptiCopies) ? number : 0];
            const std::string_view from = cuptiMemoryName(source), to = cuptiMemoryName(target);
            const auto name = [&] {
                return m_writer.name(fmt::format("Memcpy {} ({} -> {})", kind.first, from, to));
            };
            // A Memo's key would take an absent kind for 0.
            addWork(
                rows, GpuEventKind::Memcpy,
                names.get(name, number, std::max(source, kNoNumber), std::max(target, kNoNumber)),
                m_writer.copyFacts(bytes, {kind.second, source == 0 || target == 0}));
        }
    }

    void readFills() {
        TableRows rows = selectWork(kFillTable, "bytes?");
        while (rows.next()) {
            addWork(rows, GpuEventKind::Memset, m_writer.name("Memset (Device)"),
                    m_writer.copyFacts(rows.integer(kFirstOwnColumn)));
        }
    }

    void readWholeGraphs() {
        Memo<1, StringId> names;
        const LaunchFactsId facts = m_writer.trace().add(LaunchFacts{.isWholeGraph = true});
        for (TableRows rows = selectWork(kGraphTable, "graphId?"); rows.next();) {
            const std::int64_t graph = std::max<std::int64_t>(rows.integer(kFirstOwnColumn), 0);
            const auto name = [&] { return m_writer.name(fmt::format("CUDA graph {}", graph)); };
            addWork(rows, GpuEventKind::Kernel, names.get(name, graph), facts);
        }
    }

    // The kind of a wait is left out or wrong in many exports, but its call's name says as much.
    void readWaits() {
        const auto known = [](std::int64_t id) {
            return id >= 0 && id < UINT32_MAX ? id : kNoNumber;
        };
        // The stream of each recording of an event, by event and correlation id.
        std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> recordings;
        constexpr std::string_view kColumns = "globalPid? correlationId? streamId? eventId?";
        for (TableRows rows = m_database.select("CUPTI_ACTIVITY_KIND_CUDA_EVENT", kColumns);
             rows.next();) {
            const auto [globalPid, call, stream, event] = rows.integers<4>();
            const ProcessKey process = unpackGlobalId(globalPid).process;
            recordings[{m_writer.correlation(process, known(event)),
                        m_writer.correlation(process, call)}] = known(stream);
        }
        for (TableRows rows = m_database.select("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", kColumns);
             rows.next();) {
            const auto [globalPid, call, stream, event] = rows.integers<4>();
            const ProcessKey process = unpackGlobalId(globalPid).process;
            SyncRecord sync{m_writer.correlation(process, call), m_writer.label(process),
                            known(stream)};
            // A wait is for the event's latest recording before it.
            const std::int64_t awaited = m_writer.correlation(process, known(event));
            auto recording = recordings.lower_bound({awaited, sync.correlation});
            if (awaited != kNoNumber && recording != recordings.begin() &&
                (--recording)->first.first == awaited) {
                sync.awaitedStream = recording->second;
                sync.awaitedRecord = recording->first.second;
            }
            m_writer.trace().addSync(sync);
        }
    }

    // What the profiler does on its own threads, or in other processes, holds up no launch.
    void readOverheads(std::string_view table) {
        for (TableRows rows = m_database.select(table, "start? end? globalTid? nameId?");
             rows.next();) {
            const auto [start, end, thread, nameId] = rows.integers<4>();
            const auto range =
                m_callers.contains(thread) ? m_writer.times(start, end) : std::nullopt;
            if (!range) continue;
            // "Runtime Triggered Module Loading" and "Lazy Function Loading" are the program's own.
            if (m_strings[nameId].ends_with(" Loading")) {
                m_writer.trace().addModuleLoad(*range);
            } else {
                m_writer.trace().addProfilerWork(*range);
            }
        }
    }

    // The table can list every thread of the machine.
    void readThreadNames() {
        TraceWriter& trace = m_writer.trace();
        for (TableRows rows = m_database.select("ThreadNames", "globalTid? nameId?");
             rows.next();) {
            const auto [thread, nameId] = rows.integers<2>();
            if (!m_callers.contains(thread)) continue;
            const ThreadKey key = unpackGlobalId(thread);
            trace.nameThread(
                trace.header().strings[m_writer.label(key.process)], std::to_string(key.tid),
                m_writer.name(fmt::format("thread {} ({})", key.tid, m_strings[nameId])));
        }
    }

    Database& m_database;
    const NsightStrings& m_strings;
    RecordWriter& m_writer;
    const NsightDevices m_devices;
    std::set<std::int64_t> m_callers;  // the globalTid of each thread that calls CUDA
};

}  // namespace

bool isNsightDatabase(const Database& database) {
    return database.has("StringIds") || database.has(kKernelTable) || database.has(kRuntimeTable);
}

Trace readNsightDatabase(Database& database, const Job& job, const ReadOptions& options) {
    RecordWriter writer(nsightSystems());
    const NsightStrings strings(database);
    // With a range for each op, that one table is half of the work.
    const auto policy =
        options.threads == 1 ? std::launch::deferred : std::launch::async | std::launch::deferred;
    const std::unique_ptr<Database> second = database.forAnotherThread();
    std::future<LabelledRanges> ranges =
        std::async(policy, [&] { return readNvtxRanges(*second, strings); });
    NsightReader(database, strings, writer).readAll();
    ranges.get().moveTo(writer, job);
    return writer.finish(job);
}

}  // namespace roofwalk
