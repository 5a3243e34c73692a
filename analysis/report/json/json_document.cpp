#include "analysis/report/json/json_document.h"

#include "analysis/base/json_fields.h"

namespace roofwalk {

OutputJson newJsonDocument() {
    return {{"format", 1}};
}

std::string jsonText(const OutputJson& document) {
    return dumpJson(document, 2) + '\n';
}

OutputJson jsonCount(double value) {
    if (value == std::round(value) && std::abs(value) < 9e18)
        return static_cast<std::int64_t>(value);
    return value;
}

OutputJson textOrNull(std::string_view text) {
    return text.empty() ? OutputJson() : OutputJson(text);
}

OutputJson warningsJson(std::span<const Warning> warnings) {
    OutputJson list = OutputJson::array();
    for (const Warning& warning : warnings) {
        list.push_back({{"kind", warning.kind},
                        {"message", warning.message},
                        {"count", warning.count},
                        {"first_byte", orNull(warning.firstByte)}});
    }
    return list;
}

}  // namespace roofwalk
