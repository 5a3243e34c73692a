#include "analysis/base/string_pool.h"

#include <algorithm>
#include <utility>

#include "analysis/base/scan.h"

namespace roofwalk {

std::span<char> TextArena::allocate(std::size_t size) {
    constexpr std::size_t kBlockBytes = 256 << 10;
    if (size > m_free.size()) {
        const std::size_t room = std::max(kBlockBytes, size);
        m_free = {m_blocks.emplace_back(std::make_unique_for_overwrite<char[]>(room)).get(), room};
        if (m_blocks.size() == 1) m_first = m_free;
    }
    return std::exchange(m_free, m_free.subspan(size)).first(size);
}

std::string_view TextArena::store(std::string_view text, std::string_view suffix) {
    const std::span<char> room = allocate(text.size() + suffix.size());
    text.copy(room.data(), text.size());
    suffix.copy(room.data() + text.size(), suffix.size());
    return {room.data(), room.size()};
}

void TextArena::clear() {
    m_blocks.resize(std::min<std::size_t>(m_blocks.size(), 1));
    m_free = m_first;
}

StringId StringPool::intern(std::string_view text, std::uint64_t hash) {
    return StringId{m_index.findOrAdd(
        hash, [&](std::uint32_t row) { return scan::equal(m_strings[StringId{row}], text); },
        [&] { return static_cast<std::uint32_t>(m_strings.add(m_arena.store(text))); })};
}

}  // namespace roofwalk
