#include "analysis/triton/kernel_work.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analysis/base/text.h"
#include "analysis/triton/index_algebra.h"

namespace roofwalk {
namespace {

using python::Expression;
using python::Statement;

// A variable that counts along an axis, and the names of that axis's count and tile.
struct AxisNames {
    std::string_view counter;
    std::string_view count;
    std::string_view tile;
    bool isReduced = false;
};
constexpr std::array<AxisNames, 11> kAxisNames{{
    {"xindex", "xnumel", "XBLOCK"},
    {"yindex", "ynumel", "YBLOCK"},
    {"zindex", "znumel", "ZBLOCK"},
    {"r0_index", "r0_numel", "R0_BLOCK", true},
    {"r1_index", "r1_numel", "R1_BLOCK", true},
    {"rindex", "rnumel", "RBLOCK", true},
    // Of the matmul templates
    {"rm", "M", "BLOCK_M"},
    {"rn", "N", "BLOCK_N"},
    {"rk", "K", "BLOCK_K", true},
    {"offs_k", "K", "BLOCK_K", true},
    {"idx_q", "BATCH", ""},
}};

// More distinct loads of one buffer than a large pooling window has.
constexpr std::size_t kMostFootprints = 128;

struct BufferAccesses {
    std::vector<Footprint> reads;
    std::vector<Footprint> writes;
    std::set<int> readingLoops;
    bool isAtomic = false;
    double largest = 0;  // elements
    LanePattern lanes;
};

const Expression* keywordArgument(const Expression& call, std::string_view keyword) {
    const auto found = std::ranges::find(call.parts, keyword, &Expression::keyword);
    return found == call.parts.end() ? nullptr : &*found;
}

// Goes through the body once, taking every branch, with each counter standing for its whole axis.
// Throws Unworkable.
class KernelWalker {
public:
    KernelWalker(const ParsedKernel& kernel, const KernelNumbers& numbers)
        : m_kernel(kernel), m_numbers(numbers), m_accesses(kernel.parameters.size()) {
        m_names = {{"None", {}}, {"False", {}}, {"True", {1}}};
        for (std::size_t at = 0; at < kernel.parameters.size(); ++at) {
            const KernelParameter& parameter = kernel.parameters[at];
            m_names[parameter.name] = {.isKnown = parameter.pointsTo.has_value()};
            if (parameter.pointsTo) m_names[parameter.name].buffer = at;
        }
        for (const auto& [name, number] : numbers) m_names[name] = {number};
    }

    KernelWork walk() {
        for (const Statement& statement : m_kernel.body) follow(statement);
        for (std::size_t at = 0; at < m_accesses.size(); ++at) addBuffer(at);
        if (m_work.buffers.empty() || (m_work.multipliesMatrices && m_branch > 0))
            throw Unworkable::OtherForm;
        double points = 1;
        for (const auto& [id, axis] : m_axes) {
            points *= axis.count;
            if (m_branch == 0) m_work.axes.push_back(axis);
        }
        if (m_work.multipliesMatrices) m_work.flops = 2 * points;
        m_work.allowsTf32 = numberNamed("ALLOW_TF32") == 1.0;
        return std::move(m_work);
    }

private:
    std::optional<double> numberNamed(std::string_view name) const {
        const auto found = m_names.find(name);
        return found == m_names.end() ? std::nullopt : found->second.constant();
    }

    void follow(const Statement& statement) {
        if (statement.indent <= m_loopIndent) m_loopIndent = 0;
        if (statement.opener == "for" && m_loopIndent == 0) {
            m_loopIndent = statement.indent;
            ++m_loops;
        }
        // A kernel that joins several gives each a branch, with counts of its own.
        if (statement.opener == "elif") {
            ++m_branch;
            m_counters.clear();
        }
        const KernelValue value = evaluate(statement.value);
        for (const std::string_view target : statement.targets) {
            const auto given = m_numbers.find(target);
            if (target.ends_with("numel") && given != m_numbers.end() && value.constant() &&
                value.offset != given->second)
                throw Unworkable::SizesDiffer;
            m_names[target] = counterNamed(target).value_or(value);
        }
    }

    std::optional<KernelValue> counterNamed(std::string_view name) {
        const auto* names = std::ranges::find(kAxisNames, name, &AxisNames::counter);
        // Newer kernels keep the old name as an alias.
        if (names == kAxisNames.end() || (name == "rindex" && m_names.contains("r0_index")))
            return std::nullopt;
        const std::string ofBranch = fmt::format("{}_{}", names->count, m_branch);
        const std::string_view countName = m_names.contains(ofBranch) ? ofBranch : names->count;
        if (!m_names.contains(countName)) return std::nullopt;
        if (const auto known = m_counters.find(names->count); known != m_counters.end())
            return known->second;
        const std::optional<double> count = numberNamed(countName);
        if (!(count >= 1.0)) throw Unworkable::SizesUnknown;
        const KernelValue counter = m_algebra.addAxis(*count, names->isReduced);
        const std::optional<double> tile = names->tile.empty() ? 1 : numberNamed(names->tile);
        m_axes[counter.terms.begin()->first] = {
            std::string(names->tile), *count, tile >= 1.0 ? tile : std::nullopt, names->isReduced};
        return m_counters[names->count] = counter;
    }

    KernelValue evaluate(const Expression& expression) {
        switch (expression.kind) {
        case Expression::Kind::Number: return {expression.number};
        case Expression::Kind::Name: {
            const auto found = m_names.find(expression.text);
            return found == m_names.end() ? KernelValue{.isKnown = false} : found->second;
        }
        case Expression::Kind::Subscript: {
            // Inductor indexes data only to restore the axis that a reduction took.
            const KernelValue value = evaluate(expression.parts.front());
            return m_algebra.isData(value) && !value.buffer ? m_algebra.reduced(value) : value;
        }
        case Expression::Kind::Operator: return evaluateOperator(expression);
        case Expression::Kind::Call: return evaluateCall(expression);
        default: return {};
        }
    }

    KernelValue evaluateOperator(const Expression& operation) {
        const KernelValue left =
            operation.parts.size() == 2 ? evaluate(operation.parts.front()) : KernelValue{};
        const KernelValue right = evaluate(operation.parts.back());
        KernelValue result = m_algebra.apply(operation.text, left, right);
        if (isOneOf(operation.text, {"+", "-", "*", "/"})) countFlops(result);
        return result;
    }

    void countFlops(const KernelValue& result) {
        if (m_algebra.isData(result) && !m_isInAddress) m_work.flops += m_algebra.pointsOf(result);
    }

    // Of a value, as `tmp0.to` is and `tl.load` is not.
    bool isMethod(const Expression& callee) const {
        if (callee.kind != Expression::Kind::Attribute) return false;
        const Expression& owner = callee.parts.front();
        return owner.kind == Expression::Kind::Name ? m_names.contains(owner.text)
                                                    : owner.kind != Expression::Kind::Attribute;
    }

    KernelValue evaluateCall(const Expression& call) {
        const Expression& callee = call.parts.front();
        const std::string_view name = callee.text;
        if (call.parts.size() == 1) return {.isKnown = false};
        if (isOneOf(name, {"load", "store"}) || name.starts_with("atomic_"))
            return access(name, call);
        if (name == "device_assert") return noteBound(call);

        std::vector<KernelValue> arguments;
        if (isMethod(callee)) arguments.push_back(evaluate(callee.parts.front()));
        for (const Expression& part : std::span(call.parts).subspan(1))
            arguments.push_back(evaluate(part));
        // A loop is followed in its first turn.
        if (isOneOf(name, {"to", "broadcast_to", "reshape", "max_contiguous", "multiple_of",
                           "range", "static_range", "cast"}))
            return arguments.front();
        if (arguments.size() > 1 && name == "full") return arguments[1];
        if (arguments.size() == 2 && isOneOf(name, {"div_floor_integer", "remainder_integer"}))
            return m_algebra.apply(name.starts_with("div") ? "//" : "%", arguments[0],
                                   arguments[1]);
        if (std::ranges::any_of(arguments,
                                [](const KernelValue& v) { return v.buffer.has_value(); }))
            throw Unworkable::OtherForm;
        m_work.multipliesMatrices |= name == "dot";
        KernelValue result = m_algebra.dependingOn(arguments);
        if (name != "where") countFlops(result);
        return result;
    }

    // From "index out of bounds: 0 <= tmp4 < 1024".
    KernelValue noteBound(const Expression& assertion) {
        const std::vector<std::string_view> words = split(assertion.parts.back().text, ' ');
        if (words.size() < 3 || words[words.size() - 2] != "<") return {};
        const auto index = m_names.find(words[words.size() - 3]);
        const auto size =
            m_names.contains(words.back()) ? numberNamed(words.back()) : parseReal(words.back());
        if (index != m_names.end() && size >= 1.0) m_algebra.bound(index->second, *size);
        return {};
    }

    KernelValue access(std::string_view verb, const Expression& call) {
        m_isInAddress = true;
        const KernelValue address = evaluate(call.parts[1]);
        m_isInAddress = false;
        if (!address.buffer) throw Unworkable::OtherForm;
        // Scratch space, in which programs leave each other partial results.
        const std::string_view buffer = m_kernel.parameters[*address.buffer].name;
        if (buffer.starts_with("ws_ptr") || buffer.starts_with("semaphores"))
            return m_algebra.loadedFrom({});
        if (!address.isKnown)
            throw hasUnknownSizes() ? Unworkable::SizesUnknown : Unworkable::OtherForm;

        const std::size_t maskAt = verb == "load" ? 2 : 3;
        const Expression* mask = keywordArgument(call, "mask");
        if (!mask && maskAt < call.parts.size() && call.parts[maskAt].keyword.empty())
            mask = &call.parts[maskAt];
        record(verb, address, m_algebra.footprint(address, mask ? evaluate(*mask) : KernelValue{}));
        return m_algebra.loadedFrom(address);
    }

    bool hasUnknownSizes() const {
        return std::ranges::any_of(m_kernel.parameters, [&](const KernelParameter& parameter) {
            return parameter.name.starts_with("ks") && !numberNamed(parameter.name);
        });
    }

    void record(std::string_view verb, const KernelValue& address, const Footprint& footprint) {
        BufferAccesses& buffer = m_accesses[*address.buffer];
        const auto addTo = [&](std::vector<Footprint>& footprints) {
            if (std::ranges::count(footprints, footprint) == 0) footprints.push_back(footprint);
            if (footprints.size() > kMostFootprints) throw Unworkable::OtherForm;
        };
        if (verb != "store" && std::ranges::count(buffer.writes, footprint) == 0)
            addTo(buffer.reads);
        if (verb != "load") addTo(buffer.writes);
        if (verb == "load" && m_loopIndent > 0 && m_algebra.variesWithReduction(address))
            buffer.readingLoops.insert(m_loops);
        buffer.isAtomic |= verb.starts_with("atomic_");
        if (footprint.elements <= buffer.largest) return;
        buffer.largest = footprint.elements;
        buffer.lanes = {.isIndirect = m_algebra.isData(address)};
        for (const auto& [axis, stride] : m_algebra.laneStrides(address)) {
            if (buffer.lanes.stride > 0 && buffer.lanes.stride <= stride) continue;
            buffer.lanes.stride = stride;
            buffer.lanes.tileName = m_axes.at(axis).tileName;
        }
    }

    void addBuffer(std::size_t parameter) {
        const BufferAccesses& accesses = m_accesses[parameter];
        if (accesses.largest == 0) return;
        m_work.buffers.push_back({
            .name = std::string(m_kernel.parameters[parameter].name),
            .parameter = parameter,
            .dtype = *m_kernel.parameters[parameter].pointsTo,
            .read = distinctElements(accesses.reads),
            .written = distinctElements(accesses.writes),
            .readPasses = static_cast<int>(accesses.readingLoops.size()),
            .isAtomic = accesses.isAtomic,
            .isInPlace =
                !accesses.writes.empty() &&
                (!accesses.reads.empty() || m_kernel.parameters[parameter].overwritesInput),
            .lanes = accesses.lanes,
        });
    }

    const ParsedKernel& m_kernel;
    const KernelNumbers& m_numbers;
    IndexAlgebra m_algebra;
    std::map<std::string_view, KernelValue> m_names;
    std::map<std::string_view, KernelValue> m_counters;  // by the name of their count
    std::map<VariableId, TiledAxis> m_axes;
    std::vector<BufferAccesses> m_accesses;  // by parameter
    std::size_t m_loopIndent = 0;            // of the outermost open loop; 0 outside any
    int m_loops = 0;
    int m_branch = 0;
    bool m_isInAddress = false;
    KernelWork m_work;
};

}  // namespace

std::variant<KernelWork, Unworkable> workOf(const ParsedKernel& kernel,
                                            const KernelNumbers& numbers) {
    try {
        return KernelWalker(kernel, numbers).walk();
    } catch (const Unworkable reason) {
        return reason;
    }
}

}  // namespace roofwalk
