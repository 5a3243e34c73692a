#include "analysis/trace/copy_name.h"

#include "analysis/base/text.h"

namespace roofwalk {
namespace {

// As CUDA, ROCm 7.1 and Intel spell them. Intel's M is host memory that is not pinned.
constexpr std::pair<std::string_view, CopyDirection> kCopyNames[] = {
    {"HtoD", CopyDirection::ToDevice},
    {"HtoA", CopyDirection::ToDevice},
    {"DtoH", CopyDirection::ToHost},
    {"AtoH", CopyDirection::ToHost},
    {"DtoD", CopyDirection::OnDevice},
    {"HtoH", CopyDirection::OnHost},
    {"PtoP", CopyDirection::ToPeer},
    {"HOST_TO_DEVICE", CopyDirection::ToDevice},
    {"DEVICE_TO_HOST", CopyDirection::ToHost},
    {"DEVICE_TO_DEVICE", CopyDirection::OnDevice},
    {"HOST_TO_HOST", CopyDirection::OnHost},
    {"H2D", CopyDirection::ToDevice},
    {"M2D", CopyDirection::ToDevice},
    {"D2H", CopyDirection::ToHost},
    {"D2M", CopyDirection::ToHost},
    {"D2D", CopyDirection::OnDevice},
};

}  // namespace

Copy copyNamed(std::string_view name) {
    Copy copy{.isPageable = containsAny(name, {"Pageable", "Memcpy M2D", "Memcpy D2M"})};
    // "cuMemcpyHtoDAsync" only starts one.
    if (!name.starts_with("Memcpy ") && !name.starts_with("MEMORY_COPY_")) return copy;
    for (const auto& [part, direction] : kCopyNames) {
        if (contains(name, part)) copy.direction = direction;
    }
    return copy;
}

}  // namespace roofwalk
