#include "analysis/hardware/detect_gpu.h"
#include "analysis/hardware/gpu_table.h"
#include "analysis/hardware/occupancy.h"
#include "analysis/profile/traced_gpu.h"
#include "tests/support/catch.h"
#include "tests/support/temp_folder.h"

namespace roofwalk::test {
namespace {

DetectedGpu identified(std::string name, double gib, int major, int minor, int units,
                       int warp = 32) {
    return identifyGpu({0, std::move(name), static_cast<std::int64_t>(gib * (1 << 30)), major,
                        minor, units, warp});
}

// The table's name for a GPU that is recognised beyond doubt.
std::string surelyCalled(const DetectedGpu& gpu) {
    return gpu.spec && gpu.warnings.empty() ? gpu.spec->name : "";
}

}  // namespace

TEST_CASE("every GPU in the table has a source, plausible peaks and a name that finds it",
          "[gpu]") {
    for (const GpuSpec& gpu : gpuTable()) {
        CAPTURE(gpu.name);
        CHECK(!gpu.source.empty());
        CHECK(findGpu(gpu.name) == &gpu);
        CHECK(peakRate(gpu, Math::Matrix16) > peakRate(gpu, Math::VectorFp32));
        CHECK(achievableRate(gpu, Math::Matrix16) <= peakRate(gpu, Math::Matrix16));
        CHECK(gpuFileText(parseGpuFile(gpuFileText(gpu), "copy.json")) == gpuFileText(gpu));
    }
}

TEST_CASE("GPUs are found as people type them", "[gpu]") {
    CHECK(findGpu("h100")->name == "H100 SXM");
    CHECK(findGpu("H100-PCIe")->name == "H100 PCIe");
    CHECK(findGpu("AMD Instinct MI300X")->name == "MI300X");
    CHECK(findGpu("rtx4090")->name == "RTX 4090");
    CHECK(findGpu("a100 80")->name == "A100 80GB SXM");
    CHECK(findGpu("A100-SXM4-40GB")->name == "A100 40GB SXM");
    CHECK(findGpu("4090")->name == "RTX 4090");
    CHECK(findGpu("rtx 6000")->name == "RTX 6000 Ada");
    CHECK(findGpu("NVIDIA GeForce RTX 4090 Laptop GPU")->name == "RTX 4090 Laptop");
    CHECK(!findGpu("rtx 4000"));
    CHECK(!findGpu(""));
    CHECK_CONTAINS(errorFrom([] { chooseGpu("a100"); }), "A100 80GB PCIe");
    CHECK_THROWS_AS(chooseGpu("voodoo"), UsageError);
}

TEST_CASE("achievable is a measured rate, else 80% of the peak", "[gpu]") {
    const GpuSpec& h100 = *findGpu("h100");
    CHECK(*achievableRate(h100, Math::Matrix16) == Approx(821.2e12));
    CHECK(*achievableRate(h100, Math::MatrixTf32) == Approx(0.8 * 494.7e12));
    CHECK(achievableBandwidth(h100) == Approx(2680e9));
    CHECK(!peakRate(h100, Math::MatrixFp4));
    CHECK(peakRate(h100, Math::MatrixFp32) == peakRate(h100, Math::VectorFp32));
}

TEST_CASE("a GPU is known by the whole words of its name", "[gpu]") {
    CHECK(surelyCalled(identified("NVIDIA H100 80GB HBM3", 79.2, 9, 0, 132)) == "H100 SXM");
    CHECK(surelyCalled(identified("NVIDIA H100 NVL", 93.1, 9, 0, 132)) == "H100 NVL");
    CHECK(surelyCalled(identified("NVIDIA GH200 480GB", 94.5, 9, 0, 132)) == "GH200 96GB");
    CHECK(surelyCalled(identified("NVIDIA H20", 95, 9, 0, 78)) == "H20 96GB");
    CHECK(surelyCalled(identified("NVIDIA A100-PG509-200", 39.4, 8, 0, 108)) == "A100 40GB SXM");
    CHECK(surelyCalled(identified("NVIDIA A100-PG509-210", 79.2, 8, 0, 108)) == "A100 80GB SXM");
    CHECK(surelyCalled(identified("NVIDIA A100 80GB PCIe", 79.2, 8, 0, 108)) == "A100 80GB PCIe");
    CHECK(surelyCalled(identified("NVIDIA A10G", 22.06, 8, 6, 80)) == "A10G");
    CHECK(surelyCalled(identified("Tesla T4", 14.6, 7, 5, 40)) == "T4");
    CHECK(surelyCalled(identified("AMD Instinct MI250X/MI250", 64, 9, 0, 104, 64)) == "MI250");
    CHECK(surelyCalled(identified("AMD Instinct MI250X/MI250", 64, 9, 0, 110, 64)) == "MI250X");
}

TEST_CASE("a card is told from its namesakes", "[gpu]") {
    const auto called = [](const char* name, double gib, int major, int minor, int units) {
        return surelyCalled(identified(name, gib, major, minor, units));
    };
    CHECK(called("NVIDIA GeForce RTX 3060", 11.6, 8, 6, 28) == "RTX 3060");
    CHECK(called("NVIDIA GeForce RTX 3060", 7.8, 8, 6, 28) == "RTX 3060 8GB");
    CHECK(called("NVIDIA GeForce RTX 4070 Ti SUPER", 15.6, 8, 9, 66) == "RTX 4070 Ti Super");
    CHECK(called("NVIDIA RTX 4000 SFF Ada Generation", 19.6, 8, 9, 48) == "RTX 4000 SFF Ada");
    CHECK(called("NVIDIA RTX PRO 6000 Blackwell Server Edition", 95, 12, 0, 188) ==
          "RTX PRO 6000 Server");
    CHECK(called("NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", 95, 12, 0, 188) ==
          "RTX PRO 6000 Max-Q");
    CHECK(called("NVIDIA GB10", 119.6, 12, 1, 48) == "GB10");
    CHECK(called("NVIDIA GB300", 277, 10, 3, 152) == "GB300");
    CHECK(called("Radeon RX 7900 XT", 20, 11, 0, 42) == "RX 7900 XT");
}

TEST_CASE("an RTX card's derived peaks are those that NVIDIA publishes", "[gpu]") {
    const auto tflops = [](const char* name, Math math) {
        return Approx(peakRate(*findGpu(name), math).value_or(0) / 1e12).epsilon(0.005);
    };
    CHECK(tflops("rtx 2080 ti", Math::Matrix16) == 53.8);
    CHECK(tflops("rtx 2080 ti", Math::MatrixTf32) == 0);
    CHECK(tflops("rtx 3080", Math::Matrix16) == 59.5);
    CHECK(tflops("rtx 3080", Math::MatrixInt8) == 238);
    CHECK(tflops("rtx 4080", Math::MatrixTf32) == 48.7);
    CHECK(tflops("rtx a5000", Math::Matrix16) == 111.1);
    // These two are published with sparsity, which doubles them.
    CHECK(tflops("rtx 5000 ada", Math::MatrixFp8) == 1044.4 / 2);
    CHECK(tflops("rtx pro 6000 max q", Math::MatrixFp4) == 3511 / 2.0);
}

TEST_CASE("a laptop's peaks come with a warning about its clock", "[gpu]") {
    const DetectedGpu laptop = identified("NVIDIA GeForce RTX 4090 Laptop GPU", 16, 8, 9, 76);
    CHECK(laptop.spec->name == "RTX 4090 Laptop");
    CHECK(laptop.warnings.at(0).kind == "gpu-peaks");
    CHECK_CONTAINS(laptop.warnings.at(0).message, "power limit");
    CHECK(checkGpuChoice(laptop, *findGpu("rtx 4080")));  // which has as many units
}

TEST_CASE("an unlisted RTX card gets estimated peaks, and says so in its name", "[gpu]") {
    // The nearest is the GeForce RTX 4070 Laptop: 36 units, 20.0 TFLOP/s and 256 GB/s.
    const DetectedGpu gpu = identified("NVIDIA RTX 3100 Ada Generation Laptop GPU", 8, 8, 9, 40);
    CHECK(gpu.spec->name == "Estimated RTX 3100 Ada Generation Laptop GPU");
    CHECK(gpu.spec->bandwidth == 256e9);
    CHECK(*peakRate(*gpu.spec, Math::Matrix16) == Approx(4 * 20e12 * 40 / 36));
    CHECK_CONTAINS(gpu.warnings.at(0).message, "estimates, from the RTX 4070 Laptop's");

    const DetectedGpu geForce = identified("NVIDIA GeForce RTX 4065 Laptop GPU", 8, 8, 9, 40);
    CHECK(*peakRate(*geForce.spec, Math::Matrix16) == Approx(2 * 20e12 * 40 / 36));

    CHECK(!identified("NVIDIA RTX A400", 4, 8, 6, 6).spec);             // none is near in size
    CHECK(!identified("NVIDIA GeForce RTX 7080", 24, 14, 0, 84).spec);  // a new architecture
    CHECK(!identified("NVIDIA L9", 24, 8, 9, 84).spec);  // data-centre cards follow no ratio
}

TEST_CASE("a GPU is never guessed silently", "[gpu]") {
    const DetectedGpu nameless = identified("", 192, 9, 4, 304, 64);
    CHECK(nameless.spec->name == "MI300X");
    CHECK(nameless.warnings.at(0).kind == "gpu-inferred");

    // It has an RTX card's architecture, but no matrix units.
    const DetectedGpu gtx = identified("NVIDIA GeForce GTX 1660 Ti", 6, 7, 5, 24);
    CHECK(!gtx.spec);
    CHECK(gtx.vendor == Vendor::Nvidia);
    CHECK(gtx.warnings.at(0).kind == "unknown-gpu");

    const DetectedGpu slice = identified("NVIDIA A100-SXM4-40GB MIG 3g.20gb", 19.5, 8, 0, 42);
    CHECK(*peakRate(*slice.spec, Math::Matrix16) == Approx(312e12 * 42 / 108));
    CHECK_CONTAINS(slice.warnings.at(0).message, "partition");
}

TEST_CASE("the GPU is the one that ran the work", "[gpu]") {
    Trace trace;
    trace.deviceProperties = {{.id = 0, .name = "Tesla T4"}, {.id = 1, .name = "NVIDIA L4"}};
    CHECK(gpuOf(trace).warnings.empty());
    trace.gpu.start.add({});
    trace.devices.add({.number = 1});
    CHECK(surelyCalled(gpuOf(trace)) == "L4");
    trace.devices.add({.number = 0});
    CHECK(gpuOf(trace).warnings.at(0).kind == "mixed-gpus");
    trace.deviceProperties.clear();
    CHECK(gpuOf(trace).warnings.at(0).kind == "unknown-gpu");
}

TEST_CASE("a choice that contradicts the trace earns a warning", "[gpu]") {
    const DetectedGpu h100 = identified("NVIDIA H100 80GB HBM3", 79.2, 9, 0, 132);
    CHECK(!checkGpuChoice(h100, *findGpu("h100")));
    CHECK(!checkGpuChoice(h100, GpuSpec{.name = "Ours, power-capped"}));
    CHECK(!checkGpuChoice({}, *findGpu("h100")));
    CHECK(checkGpuChoice(h100, *findGpu("h200")));
    CHECK_CONTAINS(checkGpuChoice(h100, *findGpu("mi300x"))->message, "NVIDIA H100");
}

TEST_CASE("a GPU file needs only a name, a bandwidth and rates", "[gpu]") {
    const TempFolder folder;
    const GpuSpec gpu = chooseGpu(folder.write("mine.json", R"(// from the data sheet
        {"name": "Mine", "bandwidth_gb_s": 273, "tflops": {"matrix_16": 100}})"));
    CHECK(gpu.bandwidth == 273e9);
    CHECK(peakRate(gpu, Math::Matrix16) == 100e12);
}

TEST_CASE("a GPU file's vendor may have more words", "[gpu]") {
    const auto vendorOf = [](const std::string& name) {
        const std::string start = R"({"name": "Mine", "bandwidth_gb_s": 273, "tflops": {}, )";
        return parseGpuFile(start + R"("vendor": ")" + name + "\"}", "mine.json").vendor;
    };
    CHECK(vendorOf("Nvidia Corp.") == Vendor::Nvidia);
    CHECK(vendorOf("AMD.") == Vendor::Amd);
    CHECK(vendorOf("Intel") == Vendor::Unknown);
}

TEST_CASE("a mistake in a GPU file is reported with its place", "[gpu]") {
    const auto mistake = [](const std::string& members) {
        return errorFrom(
            [&] { parseGpuFile(R"({"name": "Mine", )" + members + "}", "mine.json"); });
    };
    CHECK_CONTAINS(mistake("\n\"tflops\" {}"), "'mine.json' is not valid JSON: line 2, column 10");
    CHECK_CONTAINS(mistake(R"("tflops": {})"), "\"bandwidth_gb_s\" is missing");
    CHECK_CONTAINS(mistake(R"("bandwidth_gb_s": 3.35e12)"), "at bandwidth_gb_s: expected a number");
    CHECK_CONTAINS(mistake(R"("bandwidth_gb_s": 1, "tflops": {"bf16": 1})"), "at tflops.bf16");
    CHECK_CONTAINS(mistake(R"("bandwith": 1)"), "at bandwith: unknown key");
    CHECK_CONTAINS(mistake(R"("name": "Again")"), "\"name\" twice");
    CHECK_CONTAINS(mistake(R"("format": 2, "novelty": 1)"), "up to format 1");
}

TEST_CASE("occupancy is set by the scarcest resource", "[gpu]") {
    const DetectedGpu a100 = identified("NVIDIA A100-SXM4-40GB", 39.4, 8, 0, 108);
    const auto registers = occupancyOf({{864, 1, 1}, {128, 1, 1}, 122, 12'544}, a100);

    CHECK(registers->fraction == 0.25);
    CHECK(registers->limit == OccupancyLimit::Registers);
    CHECK(registers->waves == 2);
    // 164 KiB hold two blocks of 64 KiB, though the profiler reports 0 above 48 KiB.
    const auto shared = occupancyOf({{1, 1, 1}, {128, 1, 1}, 32, 65'536}, a100);
    CHECK(shared->fraction == 2 * 4 / 64.0);
    CHECK(shared->limit == OccupancyLimit::SharedMemory);
    CHECK(occupancyOf({{1, 1, 1}, {32, 1, 1}, 16, 0}, a100)->limit == OccupancyLimit::Blocks);
    CHECK(!occupancyOf({{1, 1, 1}, {1 << 20, 1, 1}}, a100));
    CHECK(!occupancyOf({}, DetectedGpu{}));
}

TEST_CASE("without register counts, occupancy is an upper bound", "[gpu]") {
    const auto occupancy = occupancyOf({{304, 1, 1}, {256, 1, 1}, {}, 32'768},
                                       identified("AMD Instinct MI300X", 192, 9, 4, 304, 64));
    CHECK(occupancy->isUpperBound);
    CHECK(occupancy->fraction == 0.25);  // 2 blocks of 4 waves, of 32
}

}  // namespace roofwalk::test
