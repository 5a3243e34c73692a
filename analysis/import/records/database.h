#pragma once

#include <array>
#include <atomic>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "analysis/base/job.h"
#include "analysis/import/records/keys.h"

struct sqlite3;
struct sqlite3_stmt;

namespace roofwalk {

class Database;

// One pass over a table.
class TableRows {
public:
    bool next();  // to the first row, at first

    std::int64_t integer(int column) const;
    std::string_view text(int column) const;  // valid until the next row
    // Columns in a row, to be bound to names.
    template <std::size_t N>
    std::array<std::int64_t, N> integers(int first = 0) const {
        std::array<std::int64_t, N> values{};
        for (std::size_t column = 0; column < N; ++column)
            values[column] = integer(first + static_cast<int>(column));
        return values;
    }

private:
    friend class Database;
    TableRows(Database& database, sqlite3_stmt* statement);

    Database& m_database;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> m_statement;
};

// An SQLite file that a stranger may have made, for one thread to read. Nothing is written to it or
// beside it, and its views can neither call out nor work for longer than its size explains.
// Everything throws Unreadable or Cancelled.
class Database {
public:
    Database(std::filesystem::path file, Job job);
    Database(const Database&) = delete;

    // Another connection to the same file. What it reads counts in the progress that this reports.
    std::unique_ptr<Database> forAnotherThread() const;

    bool has(std::string_view table) const { return m_tables.contains(table); }

    // Whether the table has rows, but not this column.
    bool lacksColumn(std::string_view table, std::string_view column);

    // `columns` are separated by spaces. One that ends in "?" is NULL where the table lacks it, and
    // "a|b" is whichever it has. A table that is not there has no rows.
    TableRows select(std::string_view table, std::string_view columns,
                     std::string_view condition = "1");

private:
    friend class TableRows;
    TableRows prepare(const std::string& sql);
    std::set<std::string> columnsOf(std::string_view table);  // in lower case
    void restrict();
    void countRow();
    [[noreturn]] void fail() const;

    std::filesystem::path m_file;
    Job m_job;
    std::int64_t m_bytes = 0;
    std::int64_t m_pageBytes = 0;
    std::shared_ptr<std::atomic<std::int64_t>> m_pagesRead =
        std::make_shared<std::atomic<std::int64_t>>();
    std::int64_t m_rows = 0;
    std::int64_t m_instructions = 0;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_connection;
    std::set<std::string, std::less<>> m_tables;  // and views
};

}  // namespace roofwalk
