#include "import/profile/database.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <sqlite3.h>
#include <unistd.h>

#include <filesystem>

namespace residency::imports {
namespace {

namespace fs = std::filesystem;

struct Header {
  std::uint64_t page_bytes;
  std::uint64_t pages;
};

/// Its fields are big-endian, and a page size of 1 stands for 65536.
Header header_of(std::string_view start) {
  const auto field = [&](std::size_t offset, std::size_t size) {
    std::uint64_t value = 0;
    for (const unsigned char byte : start.substr(std::min(offset, start.size()), size)) {
      value = (value << 8U) | byte;
    }
    return value;
  };
  const std::uint64_t page_bytes = field(16, 2);
  return {.page_bytes = page_bytes <= 1 ? 65536 : page_bytes, .pages = field(28, 4)};
}

struct RemoveFile {
  void operator()(const std::string *path) const { unlink(path->c_str()); }
};

} // namespace

Database::Database(InputStream &input, const std::string &path)
    : m_name(input.name()), m_connection(nullptr, sqlite3_close) {
  const auto [page_bytes, pages] = header_of(input.window());
  if (!input.is_gzipped() && fs::is_regular_file(path) &&
      fs::file_size(path) >= pages * page_bytes) {
    open(fs::absolute(path));
    m_on_progress = input.on_progress();
    m_page_bytes = page_bytes;
  } else {
    open_copy(input, page_bytes);
    m_is_cut_off = input.bytes_before_window() < pages * page_bytes;
  }
  for (Query names{*this, "SELECT name FROM sqlite_master WHERE type = 'table'"};
       names.next_row();) {
    m_tables.insert(names.words(0));
  }
}

/// SQLite needs a file in which it can seek. The copy is private, and loses its name once it is
/// open.
void Database::open_copy(InputStream &input, std::uint64_t page_bytes) {
  std::string path = fs::temp_directory_path() / "residency-XXXXXX";
  const File copy{fdopen(mkstemp(path.data()), "wb")};
  if (!copy) {
    throw_file_error("unpack the database to", path);
  }
  {
    const std::unique_ptr<const std::string, RemoveFile> remove_name{&path};
    open(path);
  }
  do {
    if (!write_all(copy.get(), input.window())) {
      throw_file_error("unpack the database to", path);
    }
  } while (input.slide(0));
  // SQLite would fill up a part of a page with zeros, and read those as rows.
  const auto bytes = static_cast<off_t>(input.bytes_before_window() / page_bytes * page_bytes);
  // With these two bytes at 1 it uses no write-ahead log, whose files it would leave behind.
  constexpr off_t journal_versions = 18;
  if (pwrite(fileno(copy.get()), "\1\1", 2, journal_versions) != 2 ||
      ftruncate(fileno(copy.get()), bytes) != 0) {
    throw_file_error("unpack the database to", path);
  }
}

void Database::open(const std::string &path) {
  sqlite3 *connection = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &connection,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  m_connection.reset(connection);
  if (status != SQLITE_OK) {
    fail();
  }
  // A view is the file's own program, which need never end.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  // Only so does SQLite read a file that is shorter than its header says.
  sqlite3_db_config(connection, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);
}

void Database::report_progress() {
  constexpr std::uint64_t rows_per_report = 1U << 14U;
  if (m_on_progress && ++m_rows_read % rows_per_report == 0) {
    int new_pages = 0;
    int unused = 0;
    sqlite3_db_status(m_connection.get(), SQLITE_DBSTATUS_CACHE_MISS, &new_pages, &unused,
                      /*resetFlg=*/1);
    m_on_progress(new_pages * m_page_bytes);
  }
}

void Database::fail() const {
  throw InputError(text("{} cannot be read as a rocpd database{}: {}", m_name,
                        m_is_cut_off ? ", and is cut off" : "",
                        printable(sqlite3_errmsg(m_connection.get()))));
}

std::string Database::quoted(const std::string &name) {
  const std::unique_ptr<char, decltype(&sqlite3_free)> sql{sqlite3_mprintf("\"%w\"", name.c_str()),
                                                           sqlite3_free};
  if (!sql) {
    throw std::bad_alloc{};
  }
  return sql.get();
}

Database::Query::Query(Database &database, const std::string &sql)
    : m_database(&database), m_statement(nullptr, sqlite3_finalize) {
  sqlite3_stmt *statement = nullptr;
  if (sqlite3_prepare_v2(database.m_connection.get(), sql.c_str(), -1, &statement, nullptr) !=
      SQLITE_OK) {
    database.fail();
  }
  m_statement.reset(statement);
}

bool Database::Query::next_row() {
  const int status = sqlite3_step(m_statement.get());
  const bool is_past_the_cut = status == SQLITE_CORRUPT && m_database->m_is_cut_off;
  if (status != SQLITE_ROW && status != SQLITE_DONE && !is_past_the_cut) {
    m_database->fail();
  }
  m_database->report_progress();
  return status == SQLITE_ROW;
}

std::optional<long long> Database::Query::number(int column) const {
  sqlite3_value *value = sqlite3_column_value(m_statement.get(), column);
  const bool is_null = sqlite3_value_type(value) == SQLITE_NULL;
  return is_null ? std::nullopt : std::optional{sqlite3_value_int64(value)};
}

double Database::Query::fraction(int column) const {
  return sqlite3_column_double(m_statement.get(), column);
}

std::string Database::Query::words(int column) const {
  const unsigned char *letters = sqlite3_column_text(m_statement.get(), column);
  return letters != nullptr ? reinterpret_cast<const char *>(letters) : "";
}

} // namespace residency::imports
