#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/base/hash_index.h"
#include "analysis/base/ids.h"

namespace roofwalk {

// Copies of text that stay where they are until the arena is cleared or destroyed.
class TextArena {
public:
    std::span<char> allocate(std::size_t size);
    std::string_view store(std::string_view text, std::string_view suffix = {});
    void clear();

private:
    std::vector<std::unique_ptr<char[]>> m_blocks;
    std::span<char> m_first;  // the block that clearing keeps
    std::span<char> m_free;   // of the last block
};

// Each distinct string once. Ids count up in order of first use; 0 is the empty string.
class StringPool {
public:
    StringPool() { intern({}); }
    StringPool(StringPool&&) = default;
    StringPool& operator=(StringPool&&) = default;

    StringId intern(std::string_view text) { return intern(text, hashText(text)); }
    StringId intern(std::string_view text, std::uint64_t hash);

    std::string_view operator[](StringId id) const { return m_strings[id]; }
    std::size_t size() const { return m_strings.size(); }

private:
    TextArena m_arena;
    Table<StringId, std::string_view> m_strings;
    HashIndex m_index;
};

}  // namespace roofwalk
