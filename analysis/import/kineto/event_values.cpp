#include "analysis/import/kineto/event_values.h"

#include <algorithm>
#include <span>

#include "analysis/import/kineto/arguments.h"

namespace roofwalk {
namespace {

using KeyedField = std::pair<std::string_view, Field>;

constexpr std::array kEventFields = std::to_array<KeyedField>({
    {"ph", Field::Phase},
    {"cat", Field::Category},
    {"name", Field::Name},
    {"pid", Field::Process},
    {"tid", Field::Thread},
    {"ts", Field::Start},
    {"dur", Field::Duration},
});

constexpr std::array kArgumentFields = std::to_array<KeyedField>({
    {"name", Field::NameArgument},
    {"External id", Field::ExternalId},
    {"external id", Field::ExternalId},
    {"correlation", Field::Correlation},
    {"Sequence number", Field::Sequence},
    {"Fwd thread id", Field::ForwardThread},
    {"device", Field::Device},
    {"stream", Field::Stream},
    {"wait_on_stream", Field::AwaitedStream},
    {"wait_on_cuda_event_record_corr_id", Field::AwaitedRecord},
    {"Bytes", Field::MemoryBytes},
    {"Addr", Field::MemoryAddress},
    {"Total Allocated", Field::MemoryAllocated},
    {"Total Reserved", Field::MemoryReserved},
    {"Device Type", Field::MemoryDeviceType},
    {"Device Id", Field::MemoryDevice},
});

Field fieldAmong(std::span<const KeyedField> fields, std::string_view key) {
    const auto found = std::ranges::find(fields, key, &KeyedField::first);
    return found == fields.end() ? Field::Unused : found->second;
}

}  // namespace

Field eventField(std::string_view key) {
    return fieldAmong(kEventFields, key);
}

Field argumentField(std::string_view key) {
    return isFactArgument(key) ? Field::Fact : fieldAmong(kArgumentFields, key);
}

}  // namespace roofwalk
