#include "analysis/ops/geometry.h"

#include "analysis/ops/cost/model.h"

namespace roofwalk {
namespace {

template <typename Geometry>
std::optional<Geometry> geometryOf(std::string_view op, const OpArgs& args) {
    const NamedModel* model = modelOf(op);
    const auto* read = model ? std::get_if<GeometryReader<Geometry>>(&model->geometry) : nullptr;
    if (!read || unusableShapes(args)) return std::nullopt;
    const OpCall call{op, args};
    return (*read)({call, model->slots});
}

}  // namespace

std::optional<MatmulShape> matmulShapeOf(std::string_view op, const OpArgs& args) {
    const auto shape = geometryOf<MatmulShape>(op, args);
    return shape && shape->a->elements() > 0 && shape->b->elements() > 0 ? shape : std::nullopt;
}

std::optional<Dims> reducedAxesOf(std::string_view op, const OpArgs& args) {
    return geometryOf<Dims>(op, args);
}

}  // namespace roofwalk
