#pragma once

#include <stdexcept>

namespace roofwalk {

// Input cannot be read or output written. The message is a sentence naming the file and the cause.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The request itself is wrong, such as a step that the trace does not have.
struct UsageError : Error {
    using Error::Error;
};

// Why reading cannot go on, as the end of a sentence that names the file.
struct Unreadable : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace roofwalk
