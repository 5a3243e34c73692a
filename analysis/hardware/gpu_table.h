#pragma once

#include <filesystem>
#include <span>

#include "analysis/hardware/gpu_spec.h"

namespace roofwalk {

class JsonValue;

// The runs of letters and digits in a GPU's name, in lower case.
std::vector<std::string> gpuNameWords(std::string_view name);

// The GPUs in resources/gpus.json.
std::span<const GpuSpec> gpuTable();
// What the peaks of one of them do not tell, as sentences; mostly nothing.
std::string_view gpuCaveat(const GpuSpec& gpu);

// By a name as a person would type it ("h100", "MI300X"); null if none or several fit.
const GpuSpec* findGpu(std::string_view name);

// The table's names as a shell offers them, with no need of quotes: "h100-sxm".
std::vector<std::string> gpuChoices();

// What `--gpu` means: a name from the table, or a GPU file. Throws UsageError for an unknown
// name, and Error, with the mistake's place, for a bad file.
GpuSpec chooseGpu(const std::string& nameOrFile);

// A GPU file's text, and back. `origin` names the text in errors.
std::string gpuFileText(const GpuSpec& gpu);
GpuSpec gpuOfFile(const JsonValue& file);
GpuSpec parseGpuFile(std::string_view text, const std::filesystem::path& origin);
GpuSpec readGpuFile(const std::filesystem::path& path);

}  // namespace roofwalk
