#pragma once

#include "analysis/ops/cost/cost.h"
#include "analysis/ops/cost/step_load.h"

// Attention over a paged cache. Its arguments hold the whole pool or only the new tokens, so the
// lengths must come from the step's mark.
namespace roofwalk {

// What a cache holds of one token in one layer.
struct CacheRow {
    double width = 0;  // heads × head size, of the key and of the value alike
    DType dtype = DType::Unknown;

    bool operator==(const CacheRow&) const = default;
};
// Of an op that writes new tokens into the cache.
std::optional<CacheRow> cacheRowWrittenBy(std::string_view op, const OpArgs& args);

struct PagedAttention {
    CacheRow cache;
    std::optional<double> queryRows;  // none for a kernel with no op, as are the next two
    double queryWidth = 0;
    DType queryType = DType::Unknown;
    bool isLayer = false;  // an engine's op for a whole layer, which is not given the cache itself
    bool onlyDecodes = false;
    bool isCausal = true;
    bool statesWindow = false;
    std::optional<double> window;  // the most keys that a query sees
};
std::optional<PagedAttention> pagedAttentionOf(std::string_view op, const OpArgs& args);

// A kernel that, in a decode step, reads the context of every request in one launch.
bool readsPagedCache(std::string_view kernel);

// The requests that a call serves: a step's prefills, its decodes or both. Nothing if the call's
// query fits none of those.
std::optional<RequestSums> requestsServed(const PagedAttention& attention, const StepLoad& load);

// With `seemsWindowed` or a stated window, it is a range that ends at what the mark says.
CostResult pagedAttentionCost(const PagedAttention& attention, const RequestSums& requests,
                              bool seemsWindowed, const OpCall& call);

}  // namespace roofwalk
