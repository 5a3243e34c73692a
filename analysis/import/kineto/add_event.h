#pragma once

#include "analysis/import/kineto/event_values.h"
#include "analysis/import/kineto/raw_event.h"

namespace roofwalk {

// Decides what the event at `offset` is, and adds it to the batch. One of a kind that nothing uses
// is named after its category.
void addEvent(const EventValues& values, std::size_t offset, EventBatch& batch);

}  // namespace roofwalk
