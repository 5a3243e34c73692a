#pragma once

#include "analysis/hardware/detect_gpu.h"

// NVIDIA's RTX cards. Within one architecture and line, every peak is a fixed multiple of the fp32
// rate. That does not hold for data-centre cards, whose matrix units are capped card by card.
namespace roofwalk {

// GeForce cards accumulate in fp32, as PyTorch does, at half the rate of the others.
enum class RtxLine : std::uint8_t { GeForce, Professional };

// FLOP/s, or nothing for an architecture ("8.6") that has no RTX cards.
std::map<Math, double> rtxPeaks(std::string_view architecture, RtxLine line, double fp32Rate);

bool isRtxName(std::string_view name);

// For an RTX card that `table` lacks: the bandwidth of the listed card most like it, and that
// card's fp32 rate scaled by units. Nothing if none is near enough in size.
std::optional<GpuSpec> estimateRtxCard(const DeviceProperties& device,
                                       std::span<const GpuSpec> table);

}  // namespace roofwalk
