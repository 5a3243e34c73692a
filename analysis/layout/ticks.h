#pragma once

#include <cstdint>
#include <initializer_list>

namespace roofwalk {

// The least of 1, 2, 5, 10, 20 and so on that reaches `least`.
inline std::int64_t roundStep(double least) {
    for (std::int64_t decade = 1;; decade *= 10) {
        for (const std::int64_t step : {decade, 2 * decade, 5 * decade}) {
            if (static_cast<double>(step) >= least || decade > INT64_MAX / 100) return step;
        }
    }
}

}  // namespace roofwalk
