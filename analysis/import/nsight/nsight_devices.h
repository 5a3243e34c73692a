#pragma once

#include <map>

#include "analysis/hardware/detect_gpu.h"
#include "analysis/import/records/database.h"

namespace roofwalk {

// Work names its GPU by its process's CUDA ordinal, which is not the id in the table of GPUs.
class NsightDevices {
public:
    explicit NsightDevices(Database& database);

    // The ordinal, unless processes number the GPUs differently. Then it is the table's id.
    std::int64_t numberOf(ProcessKey process, std::int64_t ordinal) const;
    const std::vector<DeviceProperties>& properties() const { return m_properties; }

private:
    void readProperties(Database& database,
                        const std::map<std::int64_t, std::int64_t>& numberOfGpu);

    std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t>
        m_renumbered;  // by pid and ordinal
    std::vector<DeviceProperties> m_properties;
};

}  // namespace roofwalk
