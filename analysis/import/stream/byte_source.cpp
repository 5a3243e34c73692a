#include "analysis/import/stream/byte_source.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "analysis/base/platform.h"
#include "analysis/base/text.h"

namespace roofwalk {
namespace {

constexpr std::size_t kStoredBufferBytes = 256 << 10;
constexpr std::size_t kSourceHeadBytes = 64 << 10;

[[noreturn]] void throwSystemCause() {
    if (errno == ENOENT) throw Unreadable("there is no such file");
    if (errno == EISDIR) throw Unreadable("it is a folder");
    throw Unreadable(toLower(std::generic_category().message(errno)));
}

bool startsLikeGzip(std::span<const char> bytes) {
    return std::string_view(bytes.data(), bytes.size()).starts_with("\x1F\x8B");
}

// pzstd starts with one of the sixteen kinds of frame that are only to be skipped.
bool startsLikeZstd(std::span<const char> bytes) {
    const std::string_view text(bytes.data(), bytes.size());
    return text.starts_with("\x28\xB5\x2F\xFD") ||
           (text.size() >= 4 && (text[0] & 0xF0) == 0x50 && text.substr(1, 3) == "\x2A\x4D\x18");
}

}  // namespace

bool startsCompressed(std::string_view head) {
    return startsLikeGzip(head) || startsLikeZstd(head);
}

ByteSource::ByteSource(const std::filesystem::path& path) {
    if (path == "-") {
        m_file = {stdin, [](std::FILE*) { return 0; }};
    } else {
        m_file.reset(std::fopen(path.c_str(), "rb"));
        if (!m_file) throwSystemCause();
        std::error_code notRegular;
        const std::uintmax_t size = std::filesystem::file_size(path, notRegular);
        m_storedSize = notRegular ? 0 : size;
        if (!notRegular) m_plainFile = path;
    }
    start();
}

ByteSource::ByteSource(std::string_view bytes) : m_memory(bytes), m_storedSize(bytes.size()) {
    start();
}

ByteSource::~ByteSource() = default;

void ByteSource::start() {
    m_buffer.resize(kStoredBufferBytes);
    topUp();
    if (startsLikeGzip(m_unread)) {
        m_gzip = std::make_unique<inflate_state>();
        isal_inflate_init(m_gzip.get());
        m_gzip->crc_flag = ISAL_GZIP;
    } else if (startsLikeZstd(m_unread)) {
        constexpr int kLongestWindowLog = 31;  // which `zstd --long=31` writes
        m_zstd = {ZSTD_createDCtx(), ZSTD_freeDCtx};
        if (!m_zstd) throw std::bad_alloc();
        ZSTD_DCtx_setParameter(m_zstd.get(), ZSTD_d_windowLogMax, kLongestWindowLog);
    }
    if (m_gzip || m_zstd) m_plainFile.clear();
    m_head.resize(kSourceHeadBytes);
    m_head.resize(readContent(m_head));
}

std::size_t ByteSource::readStored(std::span<char> out) {
    std::size_t size = 0;
    if (m_file) {
        size = std::fread(out.data(), 1, out.size(), m_file.get());
        if (std::ferror(m_file.get())) throwSystemCause();
    } else {
        size = m_memory.copy(out.data(), out.size());
        m_memory.remove_prefix(size);
    }
    m_storedRead += size;
    return size;
}

void ByteSource::topUp() {
    const std::size_t kept = m_unread.size();
    if (kept > 0) std::memmove(m_buffer.data(), m_unread.data(), kept);
    m_unread = std::span(m_buffer).first(kept + readStored(std::span(m_buffer).subspan(kept)));
}

std::size_t ByteSource::read(std::span<char> out) {
    const std::size_t ofHead = m_head.copy(out.data(), out.size(), m_headRead);
    m_headRead += ofHead;
    return ofHead + readContent(out.subspan(ofHead));
}

void ByteSource::saveAs(const std::filesystem::path& path, const Job& job) {
    std::ofstream file(path, std::ios::binary);
    std::vector<char> piece(kStoredBufferBytes);
    while (const std::size_t size = file ? read(piece) : 0) {
        file.write(piece.data(), static_cast<std::streamsize>(size));
        job.report({"Unpacking", m_storedRead, m_storedSize});
        if (platform::DeferredSignals::isOnePending()) throw Cancelled{};
    }
    if (!file.flush())
        throw Unreadable("its temporary copy cannot be written; set TMPDIR to a folder with room");
    if (m_defect.value_or(Defect::TrailingData) != Defect::TrailingData)
        throw Unreadable("its compressed data is cut short or corrupt; copy it again");
}

std::size_t ByteSource::readContent(std::span<char> out) {
    if (m_gzip) return inflate(out);
    if (m_zstd) return unpackZstd(out);
    const std::size_t buffered = std::min(out.size(), m_unread.size());
    std::ranges::copy(m_unread.first(buffered), out.begin());
    m_unread = m_unread.subspan(buffered);
    return buffered + readStored(out.subspan(buffered));
}

std::size_t ByteSource::inflate(std::span<char> out) {
    inflate_state& gzip = *m_gzip;
    gzip.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    gzip.avail_out = static_cast<std::uint32_t>(out.size());
    while (gzip.avail_out > 0 && !m_isUnpacked) {
        if (m_unread.empty()) topUp();
        const bool starved = m_unread.empty();
        const std::uint32_t roomBefore = gzip.avail_out;
        gzip.next_in = reinterpret_cast<std::uint8_t*>(m_unread.data());
        gzip.avail_in = static_cast<std::uint32_t>(m_unread.size());
        const int status = isal_inflate(&gzip);
        m_unread = m_unread.last(gzip.avail_in);

        if (status != ISAL_DECOMP_OK) {
            m_defect = Defect::CorruptGzip;
        } else if (gzip.block_state == ISAL_BLOCK_FINISH) {
            startNextMember();
        } else if (starved && gzip.avail_out == roomBefore) {
            // ISA-L reports success on a stream that merely stops.
            m_defect = Defect::Truncated;
        }
        m_isUnpacked = m_isUnpacked || m_defect.has_value();
    }
    return out.size() - gzip.avail_out;
}

void ByteSource::startNextMember() {
    // A member's header is parsed in one piece.
    constexpr std::size_t kHeaderRoom = 70 << 10;
    if (m_unread.size() < kHeaderRoom) topUp();
    if (startsLikeGzip(m_unread)) {
        isal_inflate_reset(m_gzip.get());
        m_gzip->crc_flag = ISAL_GZIP;
        return;
    }
    endUnpacking();
}

std::size_t ByteSource::unpackZstd(std::span<char> out) {
    constexpr std::size_t kMagicBytes = 4;
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    while (output.pos < output.size && !m_isUnpacked) {
        if (m_unread.empty()) topUp();
        ZSTD_inBuffer input{m_unread.data(), m_unread.size(), 0};
        const std::size_t before = output.pos;
        const std::size_t wanted = ZSTD_decompressStream(m_zstd.get(), &output, &input);
        m_unread = m_unread.subspan(input.pos);

        if (ZSTD_isError(wanted)) {
            m_defect = Defect::CorruptZstd;
        } else if (wanted == 0) {  // a frame has ended
            if (m_unread.size() < kMagicBytes) topUp();
            if (!startsLikeZstd(m_unread)) endUnpacking();
        } else if (input.size == 0 && output.pos == before) {
            m_defect = Defect::Truncated;
        }
        m_isUnpacked = m_isUnpacked || m_defect.has_value();
    }
    return output.pos;
}

void ByteSource::endUnpacking() {
    m_isUnpacked = true;
    // Block devices and tape archives pad with zeros.
    if (std::ranges::any_of(m_unread, [](char c) { return c != 0; })) {
        m_defect = Defect::TrailingData;
    }
}

}  // namespace roofwalk
