#pragma once

#include "util/input_stream.hpp"

#include <optional>
#include <set>

struct sqlite3;
struct sqlite3_stmt;

namespace residency::imports {

/// An SQLite file, which is only read. Everything here throws InputError.
class Database {
public:
  static constexpr std::string_view first_bytes = "SQLite format 3";

  /// `input` must be at the start of the file at `path`.
  Database(InputStream &input, const std::string &path);

  /// Whether the file is shorter than its header says.
  [[nodiscard]] bool is_cut_off() const { return m_is_cut_off; }

  [[nodiscard]] const std::set<std::string> &tables() const { return m_tables; }

  /// Its rows end early in a file that is cut off.
  class Query {
  public:
    Query(Database &database, const std::string &sql);

    bool next_row();
    [[nodiscard]] std::optional<long long> number(int column) const;
    [[nodiscard]] double fraction(int column) const;
    [[nodiscard]] std::string words(int column) const;

  private:
    Database *m_database;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt *)> m_statement;
  };

  /// A name from the file, as it must stand in a query.
  static std::string quoted(const std::string &name);

private:
  void open(const std::string &path);
  void open_copy(InputStream &input, std::uint64_t page_bytes);
  void report_progress();
  [[noreturn]] void fail() const;

  std::string m_name;
  std::unique_ptr<sqlite3, int (*)(sqlite3 *)> m_connection;
  InputStream::OnProgress m_on_progress; ///< Empty for a copy, whose making was the progress.
  std::uint64_t m_page_bytes = 0;
  std::uint64_t m_rows_read = 0;
  std::set<std::string> m_tables;
  bool m_is_cut_off = false;
};

} // namespace residency::imports
