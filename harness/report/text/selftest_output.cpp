#include "report/text/selftest_output.hpp"

#include "report/text/descriptions.hpp"
#include "report/text/table.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

namespace residency::report {

std::string setup_text(const Result &setup) {
  std::string lines = headline(setup) + '\n';
  for (const auto &[name, value] : provenance_of(setup)) {
    lines += text("  {}: {}\n", name, value);
  }
  return lines;
}

std::string checks_text(const std::vector<Check> &checks) {
  Table table{{"<outcome", "<check", "<detail"}};
  for (const Check &check : checks) {
    table.add({std::string{name_of(check.outcome)}, check.name, check.detail});
  }
  return text("\n{}\n{}\n", table.plain(),
              none_failed(checks) ? "All checks pass."
                                  : "Some checks FAILED. Please report all of this output.");
}

std::string selftest_json(const Result &setup, const std::vector<Check> &checks) {
  Json json{{"passed", none_failed(checks)}};
  for (const auto &[name, value] : provenance_of(setup)) {
    json["setup"][name] = value;
  }
  for (const Check &check : checks) {
    json["checks"].push_back(
        {{"name", check.name}, {"outcome", name_of(check.outcome)}, {"detail", check.detail}});
  }
  return indented_json(json);
}

} // namespace residency::report
