#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/import/kineto/event_values.h"

namespace roofwalk {

// A profiler prints its millions of events from a few dozen templates, so the text between an
// event's values nearly always repeats that of an earlier one, and comparing it is much quicker
// than parsing it. This holds that text as a tree, with a branch wherever two layouts part.
class EventLayouts {
public:
    // `event` is valid JSON, and `members` are all of its values, in order and where they lie.
    void learn(std::string_view event, std::span<const Member> members);

    // The length of the event that starts `text`, if it has a known layout and needs no repair;
    // else 0. `values` then holds what it says.
    std::size_t match(std::string_view text, EventValues& values) const;

private:
    // What leads up to one value, or from the last value to the event's end.
    struct Stretch {
        std::string text;
        std::string key;
        Field field = Field::Unused;
        std::vector<Stretch> next;  // none at the end
    };

    std::vector<Stretch> m_first;
    std::size_t m_stretches = 0;
};

}  // namespace roofwalk
