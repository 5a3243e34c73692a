#include "analysis/base/format.h"
#include "analysis/base/text.h"
#include "analysis/hardware/gpu_figures.h"
#include "analysis/hardware/gpu_table.h"
#include "analysis/report/json/json_output.h"
#include "app/cli/input.h"

namespace roofwalk::cli {
namespace {

struct GpusOptions {
    std::string name;
    bool json = false;
};

std::vector<Prose> gpuRow(const GpuSpec& gpu, std::span<const Math> maths) {
    const auto figure = [&](double value, std::string_view key) {
        const bool doubtful = std::ranges::find(gpu.unconfirmed, key) != gpu.unconfirmed.end();
        return formatNumber(value) + (doubtful ? "?" : " ");
    };
    std::vector<Prose> row{gpu.name, figure(gpu.bandwidth / kGiga, "bandwidth_gb_s")};
    for (const Math math : maths) {
        const auto peak = gpu.peaks.find(math);
        row.push_back(peak == gpu.peaks.end() ? "- " : figure(peak->second / kTera, mathKey(math)));
    }
    return row;
}

doc::Blocks gpusPage() {
    constexpr std::array kShown{Math::VectorFp64, Math::VectorFp32, Math::MatrixTf32,
                                Math::Matrix16,   Math::MatrixFp8,  Math::MatrixFp4,
                                Math::MatrixInt8};
    doc::Table table;
    table.columns.push_back({"GPU"});
    for (const char* title :
         {"GB/s ", "fp64 ", "fp32 ", "tf32 ", "16-bit ", "fp8 ", "fp4 ", "int8 "})
        table.columns.push_back({title, doc::Column::Number});
    for (const GpuSpec& gpu : gpuTable()) table.rows.push_back(gpuRow(gpu, kShown));
    const Prose key =
        "Dense data-sheet peaks in TFLOP/s: fp64 and fp32 on vector units, the rest on matrix "
        "units. A ? marks an unconfirmed figure. roofwalk gpus NAME prints one GPU, with its "
        "source, as a file that you can edit and pass to --gpu.";
    return doc::table(table) + doc::paragraph(key);
}

int runGpus(const GpusOptions& options, Console& console) {
    if (!options.name.empty()) {
        const GpuSpec gpu = chooseGpu(options.name);
        if (const auto slips = checkGpuFigures(gpu)) printWarnings(console, {&*slips, 1});
        console.out << gpuFileText(gpu);
    } else if (options.json) {
        console.out << gpusJson(gpuTable());
    } else {
        console.print(gpusPage());
    }
    return kExitDone;
}

}  // namespace

Command gpusCommand() {
    const auto options = std::make_shared<GpusOptions>();
    return {"gpus",
            "The GPUs whose peak rates are known",
            {{"NAME", "", "Print this GPU as a GPU file", &options->name, false, gpuChoices},
             {"--json", "", "Print JSON", &options->json}},
            [options](Console& console) { return runGpus(*options, console); }};
}

}  // namespace roofwalk::cli
