#include "cli/generated.hpp"

namespace cts {

// It needs nothing of the bash-completion package, and uses only what zsh's bashcompinit has too.
std::string bash_completion(const CLI::App& app) {
  std::vector<std::string> commands;
  std::string cases;
  for (const CLI::App* command : shown_commands(app)) {
    std::vector<std::string> options{"--help"};
    for (const CLI::Option* option : shown_options(*command)) {
      if (!option->get_positional()) options.push_back(option->get_name());
    }
    commands.push_back(command->get_name());
    cases += fmt::format("      {}) offers='{}' ;;\n", command->get_name(), joined(options, " "));
  }
  return fmt::format(R"sh(# Completion for ipc-cts. In zsh, first run: autoload -U bashcompinit && bashcompinit
# shellcheck shell=bash disable=SC2207
_ipc_cts() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} offers='' at
  COMPREPLY=()
  # What follows -- is the user's own command.
  for ((at = 1; at < COMP_CWORD; at++)); do
    [[ ${{COMP_WORDS[at]}} == -- ]] && return 0
  done
  if ((COMP_CWORD == 1)); then
    offers='{} --help --version'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  COMPREPLY=($(compgen -W "$offers" -- "$word"))
}}
complete -o default -F _ipc_cts ipc-cts
)sh",
                     joined(commands, " "), cases);
}

}  // namespace cts
