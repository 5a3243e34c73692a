#pragma once

#include "analysis/ops/cost/cost.h"
#include "analysis/ops/cost/working.h"
#include "analysis/ops/geometry.h"

// What the cost models share. Each op family is one file that returns its rows of the table.
namespace roofwalk {

// A call's arguments by the names that its model gives them. Asking by name lets one formula serve
// ops that put the same argument in different places. A name that the op lacks gives nothing.
class Inputs {
public:
    Inputs(const OpCall& call, std::span<const std::string_view> names)
        : m_call(call), m_names(names) {}

    const OpCall& call() const { return m_call; }
    std::span<const std::string_view> names() const { return m_names; }
    bool isInPlace() const { return m_call.name.ends_with('_') && !m_call.name.ends_with("__"); }

    const Argument* argument(std::string_view name) const;
    const Tensor* tensor(std::string_view name) const { return m_call.args.tensor(slot(name)); }
    auto integer(std::string_view name) const { return m_call.args.integer(slot(name)); }
    auto real(std::string_view name) const { return m_call.args.real(slot(name)); }
    auto flag(std::string_view name) const { return m_call.args.flag(slot(name)); }
    auto integers(std::string_view name) const { return m_call.args.integers(slot(name)); }

    // The op was given this number or list, but the trace is too old to hold its value.
    bool isHidden(std::string_view name) const;
    // The tensor passed as `out=`, which the profiler appends to the schema's slots.
    const Tensor* out() const;
    // The dtype that argument `name` asks for, else that of `out=`, else `otherwise`.
    DType outputType(std::string_view name, DType otherwise) const;
    // Entry `which` of a backward op's `output_mask`; true if there is none.
    bool wantsGradient(std::size_t which) const;

private:
    std::size_t slot(std::string_view name) const;

    const OpCall& m_call;
    std::span<const std::string_view> m_names;
};

template <typename Geometry>
using GeometryReader = std::optional<Geometry> (*)(const Inputs&);
// How to read an op's M, N and K, or its reduced axes, if it has either.
using OpGeometry = std::variant<std::monostate, GeometryReader<MatmulShape>, GeometryReader<Dims>>;

struct OpModel {
    std::string_view ops;    // separated by spaces; a name without "::" is aten's
    std::string_view slots;  // the arguments' names in schema order, separated by spaces
    CostResult (*cost)(const Inputs&);
    OpGeometry geometry;
};

// A row of the table, as one op has it.
struct NamedModel {
    std::vector<std::string_view> slots;
    CostResult (*cost)(const Inputs&);
    OpGeometry geometry;
};
const NamedModel* modelOf(std::string_view op);  // null if there is none

std::vector<OpModel> gemmModels();
std::vector<OpModel> attentionModels();
std::vector<OpModel> convolutionModels();
std::vector<OpModel> normModels();
std::vector<OpModel> reduceModels();
std::vector<OpModel> poolingModels();
std::vector<OpModel> elementwiseModels();
std::vector<OpModel> indexingModels();
std::vector<OpModel> tensorListModels();
std::vector<OpModel> servingModels();
std::vector<OpModel> pagedAttentionModels();
std::vector<OpModel> expertModels();
std::vector<OpModel> transformerEngineModels();
std::vector<OpModel> fbgemmModels();
std::vector<OpModel> opModels();  // of all the families above

// These two families are known by the form of their names.
CostResult foreachCost(const OpCall& call);
CostResult tritonCost(const OpCall& call);
bool launchesTriton(const OpCall& call);

// The units that multiply matrices of this dtype in this call's kernels.
Math matrixMath(DType dtype, const OpCall& call);
Math vectorMath(DType dtype);

// Size of an axis, counted from the end if negative. The axis must exist.
double extent(const Tensor& tensor, std::ptrdiff_t axis);
// Product of the sizes from `first` on.
double extentFrom(const Tensor& tensor, std::size_t first);
// An axis as PyTorch takes it (-1 is the last), if the tensor has it.
std::optional<std::size_t> axisOf(const Tensor& tensor, std::int64_t axis);
// The value for one spatial axis, from a list that may hold one value for all of them.
std::optional<double> perAxis(const Dims& values, std::size_t axis);

}  // namespace roofwalk
