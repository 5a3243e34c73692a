#pragma once

#include <filesystem>

#include "tests/support/trace_builder.h"

// A built run as Nsight Systems and rocprofv3 would have recorded it under emit_nvtx(). All of it
// is synthetic.
namespace roofwalk::test {

// Makes the database if it is not there. Throws if a statement fails.
std::filesystem::path runSql(const std::filesystem::path& file, const std::string& sql);

// Empty tables of schema 3, with the columns that matter and one GPU.
extern const char* const kNsightTables;

// Statements that make a database.
std::string nsightSql(const TraceBuilder& run);
std::string rocpdSql(const TraceBuilder& run);

std::string rocprofJson(const TraceBuilder& run);

}  // namespace roofwalk::test
