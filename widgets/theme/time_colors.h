#pragma once

#include <QColor>

#include "analysis/report/pages/run_figures.h"

// The colours of what a GPU does with its time, the same in every bar, chart and track.
namespace roofwalk {

QColor colorOf(IdleCause cause);
QColor colorOf(const TimePart& part);
// Quiet, and unlike the steps that they lie beneath.
QColor colorOfAnnotations();

}  // namespace roofwalk
