#pragma once

#include "analysis/breakdown/breakdown.h"
#include "analysis/report/json/json_document.h"
#include "analysis/schedule/whatif/what_if.h"

namespace roofwalk {

OutputJson estimateJson(const Estimate<Nanos>& time);  // low, likely and high, in µs

std::string whatIfJson(const Breakdown& breakdown, const WhatIf& answer);

}  // namespace roofwalk
