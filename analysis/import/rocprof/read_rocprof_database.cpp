// rocprofv3's database, "rocpd". It is read through its views, as its tables' names end in a UUID
// and their layout changes between releases.
#include <map>

#include "analysis/base/error.h"
#include "analysis/base/json_fields.h"
#include "analysis/import/importers.h"
#include "analysis/import/rocprof/rocprof_writer.h"

namespace roofwalk {
namespace {

class RocpdReader {
public:
    explicit RocpdReader(Database& database) : m_database(database) {}

    Trace read(const Job& job) {
        readAgents();
        checkLinks();
        readRegions();
        readKernels();
        readCopies();
        return m_writer.finish(job);
    }

private:
    // Each process of a merged database has its own guid.
    ProcessKey processOf(std::string_view guid, std::int64_t pid) {
        return {static_cast<std::uint32_t>(m_guids.intern(guid)), static_cast<std::uint32_t>(pid)};
    }

    void readAgents() {
        for (TableRows rows =
                 m_database.select("rocpd_info_agent", "type_index? type? product_name? extdata?");
             rows.next();) {
            if (rows.text(1) == "GPU")
                m_writer.addGpu(rows.integer(0), rows.text(2),
                                nlohmann::json::parse(rows.text(3), nullptr, false));
        }
    }

    void checkLinks() {
        if (!m_database.has("regions")) return;
        for (const std::string_view view : {"regions", "memory_copies", "kernels"}) {
            for (const std::string_view column : {"pid", "stack_id"}) {
                if (m_database.lacksColumn(view, column)) m_writer.leaveOutCalls(view, column);
            }
        }
    }

    // By guid and region. ROCm runs many copies as kernels, and only the call says which way they
    // go.
    std::map<std::pair<StringId, std::int64_t>, CopyDirection> readCopyKinds() {
        std::map<std::pair<StringId, std::int64_t>, CopyDirection> directions;
        for (TableRows rows =
                 m_database.select("region_args", "id guid? value name", "name = 'kind'");
             rows.next();)
            directions[{m_guids.intern(rows.text(1)), rows.integer(0)}] =
                directionOfHipKind(rows.text(2));
        return directions;
    }

    // Not corr_id, which is the program's own, and nearly always 0.
    void readRegions() {
        const auto directions = readCopyKinds();
        TableRows rows = m_database.select(
            "regions",
            "start end pid? tid stack_id? parent_stack_id? id? guid? category name extdata?");
        while (rows.next()) {
            const auto [start, end, pid, tid, correlation, caller, id] = rows.integers<7>();
            const ProcessKey process = processOf(rows.text(7), pid);
            const std::string_view category = rows.text(8);
            const std::string label =
                category.starts_with("MARKER")
                    ? textField(nlohmann::json::parse(rows.text(10), nullptr, false), "message")
                    : "";
            const auto copy = directions.find({StringId{process.machine}, id});
            m_writer.addRegion({{process, static_cast<std::uint32_t>(tid)},
                                category,
                                rows.text(9),
                                label,
                                start,
                                end,
                                correlation,
                                caller,
                                copy == directions.end() ? CopyDirection::Unknown : copy->second});
        }
    }

    void readKernels() {
        TableRows rows =
            m_database.select("kernels",
                              "start end stack_id? pid? agent_type_index? queue_id? stream_id? "
                              "grid_x? grid_y? grid_z? workgroup_x? "
                              "workgroup_y? workgroup_z? lds_size? vgpr_count|arch_vgpr_count? "
                              "accum_vgpr_count? guid? name");
        while (rows.next()) {
            const auto [start, end, correlation, pid, device, queue, stream] = rows.integers<7>();
            const auto [shared, registers, accumulators] = rows.integers<3>(13);
            m_writer.addDispatch(processOf(rows.text(16), pid),
                                 {{m_writer.name(rows.text(17)), start, end, correlation},
                                  device,
                                  queue,
                                  stream,
                                  rows.integers<3>(7),
                                  rows.integers<3>(10),
                                  shared,
                                  registers,
                                  accumulators});
        }
    }

    void readCopies() {
        TableRows rows =
            m_database.select("memory_copies",
                              "start end stack_id? pid? stream_id? size? src_agent_type_index "
                              "dst_agent_type_index src_agent_type dst_agent_type guid? name");
        while (rows.next()) {
            const auto [start, end, correlation, pid, stream, bytes, source, target] =
                rows.integers<8>();
            m_writer.addCopy(processOf(rows.text(10), pid),
                             {{m_writer.name(rows.text(11)), start, end, correlation},
                              rows.text(8) == "GPU" ? source : kAbsent,
                              rows.text(9) == "GPU" ? target : kAbsent,
                              stream,
                              bytes});
        }
    }

    Database& m_database;
    RocprofWriter m_writer;
    StringPool m_guids;
};

}  // namespace

bool isRocprofDatabase(const Database& database) {
    return database.has("rocpd_kernel_dispatch");
}

Trace readRocprofDatabase(Database& database, const Job& job) {
    if (!database.has("kernels"))
        throw Unreadable("it is rocprofv3's database, but lacks the view 'kernels'");
    return RocpdReader(database).read(job);
}

}  // namespace roofwalk
