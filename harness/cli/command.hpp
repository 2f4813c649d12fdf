#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
}

namespace residency::cli {

enum class Exit { done = 0, check_failed = 1, bad_input = 2, device_failed = 3, interrupted = 130 };

/// Thrown once --help has been printed.
struct HelpShown {};

/// The options of one subcommand. CLI11 takes ten seconds to compile, so only this includes it.
class Command {
public:
  Command(const std::string &name, const std::string &summary, const std::string &examples,
          std::span<char *> arguments);
  Command(const Command &) = delete;
  Command &operator=(const Command &) = delete;
  ~Command();

  void flag(const std::string &names, bool &value, const std::string &help);
  void flag(const std::string &names, const std::string &help,
            const std::function<void()> &turn_on);
  void word(const std::string &names, const std::string &kind, std::string &value,
            const std::string &help);
  void words(const std::string &names, const std::string &kind, std::vector<std::string> &values,
             const std::string &help);

  /// The value may be left out, which gives empty text.
  void optional_word(const std::string &names, const std::string &kind,
                     std::optional<std::string> &value, const std::string &help);

  /// These take a K or M suffix.
  void number(const std::string &names, std::optional<int> &value, int least, int most,
              const std::string &help);
  void number(const std::string &names, int &value, int least, int most, const std::string &help);

  void fraction(const std::string &names, std::optional<double> &value, const std::string &help);

  /// `store` is given the option's first name and its value, and throws InputError for a bad one.
  void
  parsed(const std::string &names, const std::string &kind, const std::string &help,
         const std::function<void(const std::string &option, const std::string &typed)> &store);

  void require(const std::string &name);

  /// `name` cannot be given with any of `others`.
  void exclude(const std::string &name, const std::vector<std::string> &others);

  /// Throws InputError or HelpShown.
  void parse();

  [[nodiscard]] bool wants_json() const { return m_wants_json; }

private:
  std::unique_ptr<CLI::App> m_app;
  std::span<char *> m_arguments;
  std::vector<std::pair<std::string, std::string>> m_exclusions;
  bool m_wants_json = false;
};

/// Runs a program's body, and turns what it throws into a message and an exit status.
int run_program(std::string_view program, const std::function<Exit()> &body);

} // namespace residency::cli
