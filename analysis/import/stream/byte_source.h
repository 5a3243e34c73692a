#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/base/job.h"
#include "analysis/import/stream/defects.h"

struct inflate_state;
struct ZSTD_DCtx_s;

namespace roofwalk {

bool startsCompressed(std::string_view head);  // with gzip or zstd

// The content of a file, standard input or memory, unpacked if it is compressed. Throws Unreadable.
class ByteSource {
public:
    explicit ByteSource(const std::filesystem::path& path);
    explicit ByteSource(std::string_view bytes);
    ~ByteSource();

    // The first bytes of the content, which reading still starts with.
    std::string_view head() const { return m_head; }
    // Fills `out`; fewer bytes mean that the content has ended.
    std::size_t read(std::span<char> out);

    // Where the content lies as it is; empty for a pipe, memory or a compressed file.
    const std::filesystem::path& plainFile() const { return m_plainFile; }

    // Writes all of the content to a new file, for what can only read files.
    void saveAs(const std::filesystem::path& path, const Job& job);

    Progress progress() const { return {"Reading", m_storedRead, m_storedSize}; }
    // What was wrong with the compressed stream, once the content has ended.
    std::optional<Defect> defect() const { return m_defect; }

private:
    void start();
    std::size_t readContent(std::span<char> out);
    std::size_t readStored(std::span<char> out);
    void topUp();
    std::size_t inflate(std::span<char> out);
    void startNextMember();
    std::size_t unpackZstd(std::span<char> out);
    void endUnpacking();

    std::unique_ptr<std::FILE, int (*)(std::FILE*)> m_file{nullptr, std::fclose};
    std::filesystem::path m_plainFile;
    std::string_view m_memory;
    std::uint64_t m_storedRead = 0;
    std::uint64_t m_storedSize = 0;

    std::vector<char> m_buffer;
    std::span<char> m_unread;  // the part of m_buffer not yet used
    std::unique_ptr<inflate_state> m_gzip;
    std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> m_zstd{nullptr, nullptr};
    bool m_isUnpacked = false;  // to the end, or to damage
    std::optional<Defect> m_defect;
    std::string m_head;
    std::size_t m_headRead = 0;
};

}  // namespace roofwalk
