#include "analysis/import/records/labelled_ranges.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "analysis/base/text.h"
#include "analysis/ops/args_json.h"

namespace roofwalk {
namespace {

// "aten::mm, seq = 7, op_id = 9, sizes = [[8, 256], [256, 512]], input_op_ids = [(1,0), (4,0)]"
struct RangeLabel {
    std::string_view name;
    std::int64_t sequence = kNoNumber;
    std::string_view sizes;
    bool hasParts = false;
};

// Removes `key` and the digits after it from the start of `text`, if it starts so.
std::int64_t takeLabelNumber(std::string_view& text, std::string_view key) {
    if (!text.starts_with(key)) return kNoNumber;
    text.remove_prefix(key.size());
    const std::string_view digits = text.substr(0, text.find(','));
    text.remove_prefix(digits.size());
    return parseInteger(digits).value_or(kNoNumber);
}

RangeLabel parseRangeLabel(std::string_view text) {
    constexpr std::string_view kSequence = ", seq = ", kOpId = ", op_id = ", kSizes = ", sizes = ";
    for (std::size_t at = text.find(','); at != std::string_view::npos;
         at = text.find(',', at + 1)) {
        std::string_view rest = text.substr(at);
        if (!rest.starts_with(kSequence) && !rest.starts_with(kOpId) && !rest.starts_with(kSizes))
            continue;
        RangeLabel label{.name = text.substr(0, at),
                         .sequence = takeLabelNumber(rest, kSequence),
                         .hasParts = true};
        takeLabelNumber(rest, kOpId);
        if (rest.starts_with(kSizes)) {
            rest.remove_prefix(kSizes.size());
            label.sizes = rest.substr(0, rest.find(", input_op_ids"));
        }
        return label;
    }
    return {.name = text};
}

constexpr std::string_view kEngineLabel = "autograd::engine::evaluate_function";

// record_function's ranges have an id too, and names such as "FSDP::pre_forward (layers.3)". Before
// there were ids, only PyTorch's own namespaces tell an op from a C++ function's range.
bool labelsAnOp(const RangeLabel& label) {
    const std::string_view name = label.name;
    if (label.sequence != kNoNumber || name.starts_with(kEngineLabel)) return true;
    if (contains(name, " ")) return false;
    if (name == "record_param_comms" || name.starts_with("triton_")) return label.hasParts;
    const std::size_t colons = name.find("::");
    if (colons == std::string_view::npos) return false;
    const bool isCapitalised = name.front() >= 'A' && name.front() <= 'Z';
    return label.hasParts ? !isCapitalised
                          : isOneOf(name.substr(0, colons), {"aten", "c10d", "torch"});
}

// "AddmmBackward0", "FlashAttnFuncBackward", "torch::autograd::CopySlices"
bool labelsAnAutogradNode(const RangeLabel& label) {
    const std::string_view stem =
        label.name.substr(0, label.name.find_last_not_of("0123456789") + 1);
    return label.sequence != kNoNumber &&
           (stem.ends_with("Backward") || stem.starts_with(kEngineLabel) ||
            stem.starts_with("torch::autograd::"));
}

// A slot without sizes may be a number, a list or nothing, so it counts as a hidden value.
OpArgs argumentsOfSizes(std::string_view sizes) {
    nlohmann::json inputs = nlohmann::json::object();
    inputs["Input Dims"] = nlohmann::json::parse(sizes, nullptr, false);
    OpArgs args = parseOpArgs(inputs);
    args.hasOnlySizes = args.shapes == Shapes::Recorded;
    for (Argument& slot : args.slots) {
        if (slot.kind == ArgKind::None) slot.kind = ArgKind::Scalar;
    }
    return args;
}

}  // namespace

void LabelledRanges::add(ThreadKey thread, std::string_view label, std::int64_t start,
                         std::int64_t end, Maker maker) {
    // NCCL launches as a group ends, which would hide the range that names the collective.
    if (maker == Maker::Library && label.starts_with("ncclGroup")) return;
    const RangeLabel parts = maker == Maker::Program ? parseRangeLabel(label) : RangeLabel{label};
    const StringId name = m_texts.intern(parts.name);
    const StringId sizes = parts.sizes.empty() ? StringId{} : m_texts.intern(parts.sizes);
    const auto addForm = [&] {
        const bool isOp = maker == Maker::Program && labelsAnOp(parts);
        m_forms.push_back({thread, name, sizes, isOp, labelsAnAutogradNode(parts)});
        return static_cast<std::uint32_t>(m_forms.size() - 1);
    };
    const int traits = (maker == Maker::Program ? 1 : 0) + (parts.hasParts ? 2 : 0) +
                       (parts.sequence != kNoNumber ? 4 : 0);
    m_ranges.push_back({start, end, parts.sequence,
                        m_formOfLabel.get(addForm, thread.process.machine, thread.process.pid,
                                          thread.tid, name, sizes, traits)});
    m_latest = std::max({m_latest, start, end});
}

void LabelledRanges::moveTo(RecordWriter& writer, const Job& job) {
    TraceWriter& trace = writer.trace();
    Memo<1, OpFactsId> factsOfSizes;
    std::vector<OpSpan> spans;  // of each form, less times and sequence number
    for (const Form& form : m_forms) {
        job.checkStop();
        const auto addFacts = [&] {
            return trace.add(OpFacts{argumentsOfSizes(m_texts[form.sizes])});
        };
        spans.push_back({.name = writer.name(m_texts[form.name]),
                         .facts = form.sizes == StringId{} ? OpFactsId{}
                                                           : factsOfSizes.get(addFacts, form.sizes),
                         .isBackward = form.isBackward});
    }
    const std::int64_t last = std::max(m_latest, writer.latestTime().count());
    for (; !m_ranges.empty(); m_ranges.pop_front()) {
        job.checkStop();
        const Range& range = m_ranges.front();
        const auto times = writer.times(range.start, range.end == kAbsent ? last : range.end);
        if (!times) continue;
        const Form& form = m_forms[range.form];
        OpSpan& span = spans[range.form];
        span.range = *times;
        span.sequence = range.sequence;
        if (form.isOp) {
            trace.addOp(writer.thread(form.thread), span);
        } else {
            trace.addAnnotation(writer.thread(form.thread), span.name, span.range, span.facts);
        }
    }
}

}  // namespace roofwalk
