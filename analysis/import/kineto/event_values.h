#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

// The members of an event that Roofwalk uses, under all the keys that the profiler has given them.
namespace roofwalk {

enum class Field : std::uint8_t {
    Phase,
    Category,
    Name,
    Process,
    Thread,
    Start,
    Duration,
    // The rest are arguments.
    NameArgument,
    ExternalId,
    Correlation,
    Sequence,
    ForwardThread,
    Device,
    Stream,
    AwaitedStream,
    AwaitedRecord,
    MemoryBytes,
    MemoryAddress,
    MemoryAllocated,
    MemoryReserved,
    MemoryDeviceType,
    MemoryDevice,
    Fact,  // any of those that are parsed later, and once for all events that have them alike
    Unused,
};

Field eventField(std::string_view key);
Field argumentField(std::string_view key);

struct Member {
    Field field = Field::Unused;
    std::string_view key;
    std::string_view json;
};

// One event's values where they lie, in whatever order they came.
class EventValues {
public:
    void clear() {
        m_present = 0;
        m_facts.clear();
    }
    void add(const Member& member) {
        m_json[rowOf(member.field)] = member.json;
        m_present |= 1U << rowOf(member.field);
        if (member.field == Field::Fact) m_facts.push_back(member);
    }

    bool has(Field field) const { return (m_present >> rowOf(field) & 1U) != 0; }
    // A string's content; of any other value, its JSON. Empty if the event has none.
    std::string_view operator[](Field field) const {
        if (!has(field)) return {};
        const std::string_view value = m_json[rowOf(field)];
        return value[0] == '"' ? std::string_view(value.data() + 1, value.size() - 2) : value;
    }
    std::string_view json(Field field) const {
        return has(field) ? m_json[rowOf(field)] : std::string_view();
    }
    const std::vector<Member>& facts() const { return m_facts; }

    bool mayHaveEscapes = false;

private:
    static constexpr unsigned rowOf(Field field) { return static_cast<unsigned>(field); }

    std::array<std::string_view, static_cast<unsigned>(Field::Unused) + 1> m_json;
    std::uint32_t m_present = 0;  // a bit for each Field, which spares clearing them all
    std::vector<Member> m_facts;
};

}  // namespace roofwalk
