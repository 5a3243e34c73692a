#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace roofwalk {

// Each id indexes one table. They are distinct types so that they cannot be mixed up.
enum class StringId : std::uint32_t {};       // Trace::strings; 0 is the empty string
enum class OpFactsId : std::uint32_t {};      // Trace::opFacts; 0 has none
enum class LaunchFactsId : std::uint32_t {};  // Trace::launchFacts; 0 has none
enum class ThreadId : std::uint32_t {};       // Trace::threads
enum class DeviceId : std::uint32_t {};       // Trace::devices
enum class StreamId : std::uint32_t {};       // Trace::streams
enum class EventId : std::uint32_t {};        // Trace::gpu, Profile::links
enum class StackId : std::uint32_t {};        // Profile::stacks
enum class KernelNameId : std::uint32_t {};   // Profile::kernelNames
enum class KernelId : std::uint32_t {};       // Profile::kernels
enum class GroupId : std::uint32_t {};        // Profile::groups
enum class CallId : std::uint32_t {};         // Profile::calls
enum class PathId : std::uint32_t {};         // Profile::paths
enum class MemoryFactsId : std::uint32_t {};  // Trace::memoryFacts
enum class PoolId : std::uint32_t {};         // Trace::pools, Memory::pools
enum class OriginId : std::uint32_t {};       // Memory::origins

// "No such row", for ids and for plain row numbers.
template <typename Id>
constexpr Id kNone = static_cast<Id>(UINT32_MAX);

template <typename Id>
constexpr std::size_t indexOf(Id id) {
    return static_cast<std::size_t>(id);
}

// A vector that only its own kind of id can index.
template <typename Id, typename Row>
class Table : public std::vector<Row> {
public:
    using Rows = std::vector<Row>;
    using Rows::Rows;

    typename Rows::reference operator[](Id id) { return Rows::operator[](indexOf(id)); }
    typename Rows::const_reference operator[](Id id) const { return Rows::operator[](indexOf(id)); }

    Id add(Row row) {
        this->push_back(std::move(row));
        return static_cast<Id>(this->size() - 1);
    }

    // For `for (GroupId id : groups.ids())`.
    struct Ids {
        struct Cursor {
            std::size_t row;
            Id operator*() const { return static_cast<Id>(row); }
            void operator++() { ++row; }
            bool operator==(const Cursor&) const = default;
        };
        std::size_t count;
        Cursor begin() const { return {0}; }
        Cursor end() const { return {count}; }
    };
    Ids ids() const { return {this->size()}; }
};

}  // namespace roofwalk
