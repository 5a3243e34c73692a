#include "analysis/ops/traits.h"

#include <array>
#include <unordered_map>

#include "analysis/base/glob.h"
#include "analysis/base/ids.h"
#include "analysis/base/json_file.h"
#include "analysis/base/resources.h"
#include "analysis/base/text.h"
#include "analysis/ops/op_name.h"

namespace roofwalk {
namespace {

constexpr std::array kTraitKeys = std::to_array<std::pair<std::string_view, Trait>>({
    {"batched-matmul", Trait::BatchedMatmul},
    {"softmax", Trait::Softmax},
    {"log-softmax", Trait::LogSoftmax},
    {"sum", Trait::Sum},
    {"mean", Trait::Mean},
    {"variance", Trait::Variance},
    {"deviation", Trait::Deviation},
    {"also-mean", Trait::AlsoMean},
    {"max", Trait::Max},
    {"vector-norm", Trait::VectorNorm},
    {"add", Trait::Add},
    {"subtract", Trait::Subtract},
    {"multiply", Trait::Multiply},
    {"divide", Trait::Divide},
    {"negate", Trait::Negate},
    {"reciprocal", Trait::Reciprocal},
    {"power", Trait::Power},
    {"square", Trait::Square},
    {"root", Trait::Root},
    {"exp", Trait::Exp},
    {"log", Trait::Log},
    {"tanh", Trait::Tanh},
    {"clamp", Trait::Clamp},
    {"activation", Trait::Activation},
    {"gate", Trait::Gate},
    {"mask", Trait::Mask},
    {"dropout", Trait::Dropout},
    {"copy", Trait::Copy},
    {"dequantize", Trait::Dequantize},
    {"join", Trait::Join},
    {"fill", Trait::Fill},
    {"index", Trait::Index},
    {"hidden-indices", Trait::HiddenIndices},
    {"view", Trait::View},
    {"allocate", Trait::Allocate},
    {"backward", Trait::Backward},
});
static_assert(kTraitKeys.size() == indexOf(Trait::Backward) + 1 && kTraitKeys.size() <= 64);

// Names and globs are in lower case.
struct TraitTable {
    std::unordered_map<std::string, Traits> byName;
    std::vector<std::pair<std::string, Trait>> byGlob;
};

TraitTable readTraitTable() {
    const JsonValue file =
        JsonValue::parse(resource("op_traits.json"), "traits file", "op_traits.json");
    TraitTable table;
    for (const auto& [key, trait] : kTraitKeys) {
        for (const JsonValue& op : file["traits"][key].items()) {
            const std::string name = toLower(op.text());
            if (contains(name, "*")) {
                table.byGlob.emplace_back(name, trait);
            } else {
                table.byName[name] |= trait;
                table.byName[name + '_'] |= trait;
            }
        }
    }
    return table;
}

}  // namespace

Traits traitsOf(std::string_view op) {
    static const TraitTable kTable = readTraitTable();
    const std::string name = toLower(op);
    const auto listed = kTable.byName.find(name);
    Traits traits = listed == kTable.byName.end() ? Traits{} : listed->second;
    for (const auto& [glob, trait] : kTable.byGlob) {
        if (matchesGlob(glob, name)) traits |= trait;
    }
    return traits;
}

std::string opOfKernel(std::string_view shortName) {
    // Functors that are not named as their op is.
    constexpr std::pair<std::string_view, std::string_view> kOpOfFunctor[] = {
        {"max_nan", "amax"},           {"norm_two", "norm"},       {"welford", "var"},
        {"pow_tensor_scalar", "pow"},  {"mul_scalar", "mul"},      {"clamp_scalar", "clamp"},
        {"clamp_min_scalar", "clamp"}, {"tensor_assign", "gather"}};
    if (shortName.starts_with("CatArrayBatchedCopy")) return "aten::cat";
    if (shortName.starts_with("fused_dropout_kernel")) return "aten::native_dropout";
    const std::size_t open = shortName.find('<');
    const std::string_view wrapper = shortName.substr(0, open);
    if (open == std::string_view::npos || !shortName.ends_with('>') ||
        (wrapper != "reduce_kernel" && !contains(wrapper, "elementwise_kernel")))
        return {};
    std::string_view functor = shortName.substr(open + 1, shortName.size() - open - 2);
    if (functor.ends_with("copy")) functor = "copy_";
    for (const auto& [spelling, op] : kOpOfFunctor) {
        if (functor == spelling) functor = op;
    }
    return std::string(kAtenPrefix).append(functor);
}

}  // namespace roofwalk
