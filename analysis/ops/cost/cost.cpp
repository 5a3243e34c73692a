#include "analysis/ops/cost/cost.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "analysis/base/ids.h"
#include "analysis/base/text.h"
#include "analysis/ops/cost/model.h"
#include "analysis/ops/op_name.h"

namespace roofwalk {
namespace {

struct NoCostWords {
    std::string_view key;
    std::string_view text;
};

// In the order of the enum.
constexpr std::array<NoCostWords, 8> kNoCostWords{{
    {"no-op", "no op owns the kernel, so it has no shapes"},
    {"shapes-not-recorded", "shapes were not recorded"},
    {"shapes-malformed", "the recorded shapes are malformed or impossibly large"},
    {"shapes-disagree", "the recorded shapes do not fit the op"},
    {"hidden-argument", "the work depends on something that the profiler did not record"},
    {"no-model", "there is no cost model for this op"},
    {"host-transfer", "a transfer between host and device is limited by the link"},
    {"collective", "a collective is limited by the links between GPUs"},
}};

bool isAbsurdlyLarge(const Tensor& tensor) {
    constexpr double kMostElements = 1e15;  // a petabyte of the smallest dtype
    return tensor.elements() > kMostElements;
}

// A list or a tensor of no dimensions has no sizes, so shapes that seem not to fit may well do.
CostResult fromSizesAlone(CostResult result) {
    Cost* cost = std::get_if<Cost>(&result);
    if (!cost) return NoCost::HiddenArgument;
    cost->arithmetic +=
        "\nOnly sizes were recorded. The type is from the kernel's name, and no input is taken to "
        "be expanded.";
    return result;
}

}  // namespace

std::vector<OpModel> opModels() {
    std::vector<OpModel> all;
    for (const auto& family :
         {gemmModels(), attentionModels(), convolutionModels(), normModels(), reduceModels(),
          poolingModels(), elementwiseModels(), indexingModels(), tensorListModels(),
          servingModels(), pagedAttentionModels(), expertModels(), transformerEngineModels(),
          fbgemmModels()}) {
        all.insert(all.end(), family.begin(), family.end());
    }
    return all;
}

const NamedModel* modelOf(std::string_view op) {
    static const auto kModels = [] {
        std::unordered_map<std::string_view, NamedModel> models;
        for (const OpModel& row : opModels()) {
            for (const std::string_view name : split(row.ops, ' ')) {
                models.emplace(name, NamedModel{split(row.slots, ' '), row.cost, row.geometry});
            }
        }
        return models;
    }();
    const auto lookUp = [](std::string_view name) {
        const auto found = kModels.find(name);
        return found == kModels.end() ? nullptr : &found->second;
    };

    // A user's kernel may well be called "softmax"; only autograd classes have no namespace.
    if (!contains(op, "::") && toLower(op) == op) return nullptr;
    if (!isAtenOp(op)) return lookUp(op);
    op = withoutAten(op);
    const NamedModel* model = lookUp(op);
    // An in-place op has its plain twin's arguments.
    return model ? model : lookUp(outOfPlace(op));
}

std::string_view noCostKey(NoCost reason) {
    return kNoCostWords[indexOf(reason)].key;
}

std::string_view noCostText(NoCost reason) {
    return kNoCostWords[indexOf(reason)].text;
}

std::optional<NoCost> unusableShapes(const OpArgs& args) {
    if (args.shapes == Shapes::NotRecorded) return NoCost::ShapesNotRecorded;
    const bool tooLarge = std::ranges::any_of(args.slots, [](const Argument& slot) {
        return isAbsurdlyLarge(slot.tensor) || std::ranges::any_of(slot.list, isAbsurdlyLarge);
    });
    if (args.shapes == Shapes::Malformed || tooLarge) return NoCost::ShapesMalformed;
    return std::nullopt;
}

bool usesForwardArguments(std::string_view op, std::string_view forwardOp) {
    return op.starts_with(forwardOp) && op.substr(forwardOp.size()) == "Backward" && modelOf(op);
}

CostResult opCost(const OpCall& call) {
    for (const OpArgs* args : {&call.args, call.forward}) {
        if (const auto reason = args ? unusableShapes(*args) : std::nullopt) return *reason;
    }
    if (const NamedModel* model = modelOf(call.name)) {
        CostResult cost = model->cost({call, model->slots});
        return call.args.hasOnlySizes ? fromSizesAlone(std::move(cost)) : cost;
    }
    if (isForeachOp(call.name)) return foreachCost(call);
    if (launchesTriton(call)) return tritonCost(call);
    return NoCost::NoModel;
}

std::vector<std::string_view> argumentNames(std::string_view op) {
    const NamedModel* model = modelOf(op);
    return model ? model->slots : std::vector<std::string_view>{};
}

}  // namespace roofwalk
