#pragma once

#include <QString>

#include "model/snapshot.h"

// Phrases that several views use, so that they all say a thing the same way.
namespace roofwalk {

std::string boundText(Bound bound);                  // "memory-bound"
std::string roofText(const Efficiency& efficiency);  // "20% of peak bandwidth"

// "2. Unfused attention". Two findings can have one subject.
std::string numberedSubject(const Findings& findings, std::size_t row);

// "load.py:7 read: 180 ms in 6 runs"
std::string hostMatchText(const Profile& profile, const HostMatch& match);

// A frame with its function first, as there may be room for little: "forward  model.py:12".
QString frameLabel(std::string_view frame);

// Which frames are another trace's. Empty if none is.
std::string borrowedFramesText(const Profile& profile);

// A tooltip, with a note beneath it if there is one.
std::string withNote(const std::string& tip, const std::string& note);

// Why a row has no bytes.
std::string whyNoPathMemory(const Breakdown& breakdown);

// Where a moment lies in the trace: "+12.5 ms".
std::string momentText(const Profile& profile, Nanos moment);

}  // namespace roofwalk
